// Package discover finds the modules and bundles that paths stand for.
package discover

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/manifests"
)

// Format is a way to write an API.
type Format int

// The formats.
const (
	CUEModule Format = iota
	Bundle
	// Composition is an ordinary Composition with its XRD, or an XRD that has none.
	Composition
)

// Target is one API to check. Its paths are absolute.
type Target struct {
	Format Format
	Dir    string
	// File holds the API. It is "" for a CUE module, which is a folder.
	File string
	// Object is the name of a Composition, or of its stand-in, in File. Manifests is its Sources.
	Object    string
	Manifests manifests.Packed
}

// Find returns the targets that the paths stand for, sorted, each once. A folder stands for
// all at or below it or, if there are none, for the one around it. A file, even a deleted one,
// stands for the one around it, or for all that may share it.
func Find(paths ...string) ([]Target, error) {
	targets, failed := FindEach(paths)
	for _, path := range paths {
		if err := failed[path]; err != nil {
			return nil, err
		}
	}
	return targets, nil
}

// FindEach is Find that goes on after a path that fails, and says for each such path why.
func FindEach(paths []string) (targets []Target, failed map[string]error) {
	return FindEachWith(paths, nil)
}

// Settings returns the configuration that governs a folder, or nil.
type Settings func(dir string) *config.Config

// FindEachWith is FindEach under other configurations than the tree's own, such as an earlier revision's.
func FindEachWith(paths []string, settings Settings) (targets []Target, failed map[string]error) {
	f := finder{instead: settings}
	all := map[Target]bool{}
	failed = map[string]error{}
	hasModules := map[string]bool{}
	for _, path := range paths {
		found, err := f.find(path)
		if err != nil {
			failed[path] = err
			continue
		}
		for _, target := range found {
			all[target] = true
			hasModules[path] = true
		}
	}
	for path, found := range findCompositions(paths, hasModules, &manifestFilter{instead: settings}) {
		if errors.Is(failed[path], fs.ErrNotExist) {
			continue
		}
		for _, target := range found {
			all[target] = true
			delete(failed, path)
		}
	}
	return slices.SortedFunc(maps.Keys(all), Compare), failed
}

// Abs returns the absolute path with symbolic links resolved, as git gives its root.
func Abs(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return source.Resolve(path), nil
}

// Skipped reports whether a folder of this name is never searched.
func Skipped(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"cue.mod", "node_modules", "testdata", "vendor"}, name)
}

// Under returns the CUE modules and bundles at or below an absolute folder.
func Under(dir string) ([]Target, error) {
	return new(finder).under(dir)
}

// Compare orders targets by place.
func Compare(a, b Target) int {
	return cmp.Or(cmp.Compare(a.Dir, b.Dir), cmp.Compare(a.File, b.File), cmp.Compare(a.Object, b.Object))
}
