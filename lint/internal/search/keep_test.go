package search

import (
	"path/filepath"
	"testing"

	"github.com/cuegate/cuegate/internal/renderer"
)

func TestKeepWritesEachInputOnce(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct {
		spec renderer.Object
		want string
	}{
		{renderer.Object{"a": true, "b": true}, "found-a.txtar"},
		{renderer.Object{"a": true}, "found-a-2.txtar"},
		{renderer.Object{"a": true}, "."},
		{renderer.Object{"a": true, "b": true}, "."},
	} {
		found := &Found{composite: renderer.Object{"spec": c.spec}, subject: "a"}
		if path, err := found.Keep(dir); err != nil || filepath.Base(path) != c.want {
			t.Errorf("%v went to %q, want %q: %v", c.spec, path, c.want, err)
		}
	}
}
