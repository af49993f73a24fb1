package review

import (
	"path/filepath"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/lint/internal/affected"
)

// naming returns a test of whether paths that a user gave stand for a target, which need not
// exist: a path does if it is at or above the target, or was in it and is deleted.
func naming(paths ...string) func(discover.Target) bool {
	var all, deleted []string
	for _, path := range paths {
		if path, err := discover.Abs(path); err == nil {
			all = append(all, path)
			if !source.Exists(path) {
				deleted = append(deleted, path)
			}
		}
	}
	given, gone := affected.NewPaths(all), affected.NewPaths(deleted)
	return func(t discover.Target) bool { return len(given.Around(t.Dir)) > 0 || gone.AnyIn(t.Dir) }
}

// inHead returns the same place in the work tree, and inBase that in the base.
func (b *Base) inHead(t discover.Target) discover.Target { return moved(t, b.run.Root, b.head.Root) }

func (b *Base) inBase(t discover.Target) discover.Target { return moved(t, b.head.Root, b.run.Root) }

func moved(t discover.Target, from, to string) discover.Target {
	t.Dir = rebase(t.Dir, from, to)
	if t.File != "" {
		t.File = rebase(t.File, from, to)
	}
	return t
}

func rebase(path, from, to string) string {
	rel, _ := filepath.Rel(from, path) // both are absolute
	return filepath.Join(to, rel)
}

// InHead returns the place in the work tree for one in the copy of the base, and whether it was one.
func (b *Base) InHead(at source.Place) (source.Place, bool) {
	if at.IsZero() || !source.Within(at.File, b.run.Root) {
		return at, false
	}
	at.File = rebase(at.File, b.run.Root, b.head.Root)
	return at, true
}
