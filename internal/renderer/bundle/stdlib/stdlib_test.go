package stdlib

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/testtree"
)

func TestNoPathLeavesTheFolder(t *testing.T) {
	dir := testtree.New(t, map[string]string{"outside.yaml": "type: string", "lib/inside.yaml": "type: string"})
	outside := filepath.Join(dir, "outside.yaml") // with its drive letter, on Windows
	for _, name := range []string{"inside.yaml", "../outside.yaml", `..\outside.yaml`, "a/../../outside.yaml", outside, filepath.ToSlash(outside)} {
		testtree.Write(t, dir, map[string]string{
			"lib/" + manifestName: fmt.Sprintf("{apiVersion: %s, kind: %s, schemaFragments: {size: %q}}", apiVersion, kind, name),
		})
		if _, err := NewLoader(nil).Load(t.Context(), filepath.Join(dir, "lib")); (err == nil) != (name == "inside.yaml") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
