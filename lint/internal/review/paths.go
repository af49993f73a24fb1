package review

import (
	"iter"
	"path/filepath"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
)

// upward yields an absolute path and each folder above it.
func upward(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && path != filepath.Dir(path) {
			path = filepath.Dir(path)
		}
	}
}

// pathSet holds absolute paths. A change, like a hook's arguments, may have thousands, and every
// module is held against them, so no question goes through them all.
type pathSet struct {
	all []string
	// within has each path, and every folder above one.
	has, within map[string]bool
	// packages are the folders of the CUE files.
	packages map[string]bool
}

func newPathSet(paths []string) pathSet {
	s := pathSet{all: paths, has: map[string]bool{}, within: map[string]bool{}, packages: map[string]bool{}}
	for _, path := range paths {
		s.has[path] = true
		for dir := range upward(path) {
			s.within[dir] = true
		}
		if filepath.Ext(path) == ".cue" {
			s.packages[filepath.Dir(path)] = true
		}
	}
	return s
}

// anyIn reports whether one of the paths is tree, or lies below it.
func (s pathSet) anyIn(tree string) bool { return s.within[filepath.Clean(tree)] }

// around returns the paths that are dir, or lie above it.
func (s pathSet) around(dir string) (found []string) {
	for above := range upward(dir) {
		if s.has[above] {
			found = append(found, above)
		}
	}
	return found
}

// naming returns a test of whether paths that a user gave stand for a target, which need not
// exist: a path does if it is at or above the target, or was in it and is deleted.
func naming(paths ...string) func(discover.Target) bool {
	var all, deleted []string
	for _, path := range paths {
		if path, err := discover.Abs(path); err == nil {
			if all = append(all, path); !source.Exists(path) {
				deleted = append(deleted, path)
			}
		}
	}
	given, gone := newPathSet(all), newPathSet(deleted)
	return func(t discover.Target) bool { return len(given.around(t.Dir)) > 0 || gone.anyIn(t.Dir) }
}
