package rules_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

// A fixture's value that ends up in a Secret is in no finding, however short it is.
func TestSearchHidesSecrets(t *testing.T) {
	files, _, _ := unpack(txtar.Parse([]byte(`
-- api.cue --
package app

#API: {group: "example.com", version: "v1", kind: "App", plural: "apps"}
#Spec: {pin: string, token: string, key: string, port: *1 | int & >=0 & <=9}
-- transform.cue --
package app

import "encoding/base64"

out: {
	input: {spec: #Spec, metadata: {...}}
	resources: wrapped: {ready: "Ready", object: {
		apiVersion: "kubernetes.m.crossplane.io/v1alpha1", kind: "Object"
		spec: forProvider: manifest: {apiVersion: "v1", kind: "Secret", data: dsn: base64.Encode(null, "user:\(input.spec.key)@db")}
	}}
	resources: secret: {ready: "Ready", object: {
		apiVersion: "v1", kind: "Secret"
		stringData: {pin: input.spec.pin, url: "https://\(input.spec.token)@example.com/\(div(1, input.spec.port))"}
	}}
}
-- tests/basic.txtar/xr.yaml --
spec: {pin: q7z, token: marker-token, key: marker-first}
-- tests/basic.txtar/want.cue --
resources: {}
`)))
	report, err := rules.Check(t.Context(), lint.Options{Paths: []string{writeTree(t, files)}})
	if err != nil {
		t.Fatal(err)
	}
	data, err := json.Marshal(report.Findings)
	if text := string(data); err != nil || !strings.Contains(text, "spec.port is 0") || strings.Contains(text, "q7z") || strings.Contains(text, "marker-") {
		t.Errorf("findings: %s, %v", text, err)
	}
}

func TestSearchNarrowsNumbers(t *testing.T) {
	for _, c := range []struct{ field, value, want string }{
		{`*0.5 | number & >=0 & <=1`, `1 / (1 - x)`, "with <1,"},
		{`*0.2 | number & >=0 & <=1`, `1 / (1 - x)`, "with <1,"},
		{`*0.7 | number & >=0 & <=1`, `1 / x`, "with >0,"},
		{`*2 | int & >=0 & <=5`, `1 / (5 - x)`, "with <=4,"},
		{`*2 | int & >=0 & <=9`, `1 / (5 - x)`, "with !=5,"},
	} {
		files, _, _ := unpack(txtar.Parse([]byte(`
-- api.cue --
package app

#API: {group: "example.com", version: "v1", kind: "App", plural: "apps"}
#Spec: x: ` + c.field + `
-- transform.cue --
package app

out: {
	input: {spec: #Spec, metadata: {...}}
	let x = input.spec.x
	resources: config: {ready: "Ready", object: {apiVersion: "v1", kind: "ConfigMap", data: a: "\(` + c.value + `)"}}
}
`)))
		report, err := rules.Check(t.Context(), lint.Options{Paths: []string{writeTree(t, files)}})
		if err != nil {
			t.Fatal(err)
		}
		if !slices.ContainsFunc(report.Findings, func(f lint.Finding) bool { return strings.Contains(f.Remedy, c.want) }) {
			t.Errorf("%s in %s: no remedy has %q: %+v", c.field, c.value, c.want, report.Findings)
		}
	}
}

func BenchmarkSearch(b *testing.B) {
	for _, example := range []string{"webapp", "database", "service"} {
		b.Run(example, func(b *testing.B) {
			for b.Loop() {
				report, err := rules.Check(b.Context(), lint.Options{Paths: []string{filepath.Join("../../examples", example)}})
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(report.Modules[0].Inputs), "inputs")
			}
		})
	}
}
