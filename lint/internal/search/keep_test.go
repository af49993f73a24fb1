package search

import (
	"path/filepath"
	"testing"

	"github.com/cuegate/cuegate/engine"
)

func TestKeepWritesEachInputOnce(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct {
		spec engine.Object
		want string
	}{
		{engine.Object{"a": true, "b": true}, "found-a.txtar"},
		{engine.Object{"a": true}, "found-a-2.txtar"},
		{engine.Object{"a": true}, "."},
		{engine.Object{"a": true, "b": true}, "."},
	} {
		found := &Found{composite: engine.Object{"spec": c.spec}, subject: "a"}
		if path, err := found.Keep(dir); err != nil || filepath.Base(path) != c.want {
			t.Errorf("%v went to %q, want %q: %v", c.spec, path, c.want, err)
		}
	}
}
