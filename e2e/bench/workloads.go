package main

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cuegate/cuegate/internal/data/source"
)

// workload is a generated module. Every one has the same transform: a ConfigMap, a ServiceAccount,
// and pairs of a Deployment and a Service. A heavy one unifies each object with a large vendored schema.
type workload struct {
	heavy             bool
	fixtures, objects int
}

func (w workload) flavour() string {
	if w.heavy {
		return "heavy"
	}
	return "small"
}

// extraPairs is the spec's "workers": the pairs beyond the first.
func (w workload) extraPairs() int { return (w.objects - 4) / 2 }

var (
	//go:embed testdata/api.cue.tmpl
	apiText string
	//go:embed testdata/transform.cue.tmpl
	transformText string
)

const schemaImports = `
import (
	appsv1 "schemas.example.com/apps/v1"
	corev1 "schemas.example.com/core/v1"
)
`

// write makes dir a module called example.com/NAME, whose API group is its own too.
func (w workload) write(dir, name string) error {
	slots := []string{"@IMPORTS@", schemaImports}
	for kind, pkg := range map[string]string{"Deployment": "appsv1", "Service": "corev1", "ConfigMap": "corev1", "ServiceAccount": "corev1"} {
		slots = append(slots, "@"+kind+"@", pkg+".#"+kind+" & ")
	}
	for i := 1; !w.heavy && i < len(slots); i += 2 {
		slots[i] = ""
	}
	group := name + ".example.com"
	files := map[string]string{
		"cue.mod/module.cue": fmt.Sprintf("module: \"example.com/%s@v0\"\nlanguage: {\n\tversion: \"v0.16.0\"\n}\nsource: {\n\tkind: \"self\"\n}\n", name),
		"api.cue":            strings.ReplaceAll(apiText, "@GROUP@", group),
		"transform.cue":      strings.NewReplacer(slots...).Replace(transformText),
	}
	if w.heavy {
		for _, pkg := range schemaPackages {
			files["cue.mod/gen/schemas.example.com/"+pkg.name+"/v1/types.cue"] = pkg.text()
		}
	}
	for i := range w.fixtures {
		files[fmt.Sprintf("tests/case%03d.txtar", i)] = w.fixture(group, i)
	}
	for name, text := range files {
		if err := source.WriteFile(filepath.Join(dir, filepath.FromSlash(name)), []byte(text)); err != nil {
			return err
		}
	}
	return nil
}

// spec differs from one i to the next.
func (w workload) spec(i int) map[string]any {
	return map[string]any{
		"replicas": 1 + i%10,
		"size":     []string{"small", "large"}[i%2],
		"workers":  w.extraPairs(),
		"env":      map[string]any{"MODE": fmt.Sprint("m", i), "LOG": "info"},
	}
}

func (w workload) fixture(group string, i int) string {
	spec := w.spec(i)
	return fmt.Sprintf(`-- xr.yaml --
apiVersion: %[1]s/v1
kind: XApp
metadata:
  name: demo%[2]d
  namespace: default
spec:
  replicas: %[3]d
  size: %[4]s
  workers: %[5]d
  env:
    MODE: m%[2]d
    LOG: info
-- environment.yaml --
tier: prod
-- want.cue --
resources: "deployment-web": object: spec: replicas: %[3]d
status: url: "http://demo%[2]d-web"
`, group, i, spec["replicas"], spec["size"], spec["workers"])
}
