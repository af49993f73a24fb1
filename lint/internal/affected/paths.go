package affected

import (
	"iter"
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
)

// Upward yields an absolute path and each folder above it.
func Upward(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && path != filepath.Dir(path) {
			path = filepath.Dir(path)
		}
	}
}

// Paths holds absolute paths. A change, like a hook's arguments, may have thousands, and every
// module is compared with them, so no question goes through them all.
type Paths struct {
	All []string
	// within has each path, and every folder above one.
	has, within map[string]bool
	// names lists the paths' last parts, by folder.
	names map[string][]string
}

// NewPaths returns the set of some absolute paths.
func NewPaths(paths []string) Paths {
	s := Paths{All: paths, has: map[string]bool{}, within: map[string]bool{}, names: map[string][]string{}}
	for _, path := range paths {
		s.has[path] = true
		for dir := range Upward(path) {
			s.within[dir] = true
		}
		dir := filepath.Dir(path)
		s.names[dir] = append(s.names[dir], filepath.Base(path))
	}
	return s
}

// Has reports whether a path is in the set.
func (s Paths) Has(path string) bool { return s.has[path] }

// AnyIn reports whether one of the paths is tree, or lies below it.
func (s Paths) AnyIn(tree string) bool { return s.within[filepath.Clean(tree)] }

// Around returns the paths that are dir, or lie above it.
func (s Paths) Around(dir string) []string {
	var found []string
	for above := range Upward(dir) {
		if s.has[above] {
			found = append(found, above)
		}
	}
	return found
}

// Meets reports whether a change to the paths may change the answer to an input.
func (s Paths) Meets(input source.Input) bool {
	for _, path := range []string{input.Path, source.Resolve(input.Path)} {
		// A symbolic link or a submodule above it changes as one file.
		if len(s.Around(path)) > 0 {
			return true
		}
		if input.Kind == source.Listing && slices.ContainsFunc(s.names[path], input.Lists) {
			return true
		}
		if input.Kind == source.Existence && s.AnyIn(path) && !source.Exists(path) {
			return true
		}
	}
	return false
}
