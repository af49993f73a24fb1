package review

import (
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
