package rules_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/testing/testtree"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

func secretModule(name, objects string) map[string]string {
	return map[string]string{
		name + "/cue.mod/module.cue": fmt.Sprintf("module: \"example.com/%s@v0\"\nlanguage: version: \"v0.16.0\"\n", name),
		name + "/tests/basic.txtar":  "-- xr.yaml --\nmetadata: {name: demo, namespace: default}\nspec: {}\n-- want.cue --\nresources: {}\n",
		name + "/app.cue": fmt.Sprintf(`package app

#API: {group: "%s.example.com", version: "v1", kind: "App", plural: "apps"}
#Spec: {}
out: input: {spec: #Spec, metadata: {name: string, namespace?: string}}
%s
`, name, objects),
	}
}

func TestHidingLeavesKindsPathsAndOtherModulesAlone(t *testing.T) {
	files := secretModule("one", `
_name: "\(out.input.metadata.name)-database"
out: resources: login: object: {apiVersion: "v1", kind: "Secret", stringData: {
	password: "postgres", mode: "required", tint: "turquoise-42", port: "5432", url: "pg://\(_name):5432"
}}
out: resources: db: object: {apiVersion: "postgresql.cnpg.io/v1", kind: "Cluster", metadata: labels: a: "\(_name)!", spec: instances: 1}
out: resources: postgres: object: {apiVersion: "v1", kind: "Service", metadata: name: _name, spec: {
	selector: postgres: "no good"
	ports: [{port: 5432}, {port: 5432, name: "b"}]
}}`)
	maps.Copy(files, secretModule("two", `out: resources: c: object: {apiVersion: "v1", kind: "ConfigMap", metadata: labels: a: "turquoise-42!"}`))
	report, err := rules.Check(t.Context(), lint.Options{Paths: []string{testtree.New(t, files)}, Offline: true, CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	for _, f := range report.Findings {
		fmt.Fprintln(&all, f.Message, f.Path, f.Resource)
	}
	for _, want := range []string{"Cluster.postgresql.cnpg.io", `Service "postgres"`, `"demo-database!"`, "5432", `"turquoise-42!"`} {
		if !strings.Contains(all.String(), want) {
			t.Errorf("no finding has %s", want)
		}
	}
	if t.Failed() || strings.Contains(all.String(), secrets.Hidden) {
		t.Errorf("the findings are:\n%s", &all)
	}
}
