package manifests

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/compositiontest"
)

func TestOnlyAPartOfACRDIsAPatch(t *testing.T) {
	const start = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.acme.io}
spec:
  group: acme.io
  versions: [{name: v1, schema: {openAPIV3Schema: {type: object}}}]
`
	for crd, want := range map[string]int{start: 0, start + "  names: {kind: Widget, plural: widgets}\n": 1} {
		root := t.TempDir()
		for name, text := range map[string]string{
			"composition.yaml":   compositiontest.Composition + "# Widget CustomResourceDefinition\n",
			"kustomization.yaml": "patches: [{path: crd.yaml}]\n",
			"crd.yaml":           crd,
		} {
			if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got := New(root, func(string, bool) bool { return false }).APIs()[0].CRDs; len(got) != want {
			t.Errorf("the CRDs are %q for:\n%s", got, crd)
		}
	}
}
