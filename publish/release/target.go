package release

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/publish/internal/modpack"
)

// ErrOtherFolder marks the tag of something else in the repository, as opposed to a misspelt one.
var ErrOtherFolder = errors.New("names a folder that holds none of the modules")

// SplitTag splits a git tag such as apis/web/v1.2.3 into a folder, which may be "", and a version.
func SplitTag(tag string) (folder, version string, err error) {
	folder, version = path.Split(strings.TrimPrefix(tag, "refs/tags/"))
	return strings.TrimSuffix(folder, "/"), version, modpack.CheckVersion(version)
}

// Select returns the one module, bundle or crossplane.yaml under the paths that a tag is for. A tag's folder is
// relative to the git root, or else to the current folder; its last elements are enough if they tell.
func Select(tag string, paths ...string) (discover.Target, error) {
	folder, version, err := SplitTag(tag)
	if err != nil {
		return discover.Target{}, err
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	targets, err := discover.Find(paths...)
	if err != nil {
		return discover.Target{}, err
	}
	if len(targets) == 0 {
		return discover.Target{}, fmt.Errorf("found no module at %s", strings.Join(paths, ", "))
	}
	targets = packagesOf(targets)
	if len(targets) == 0 {
		return discover.Target{}, fmt.Errorf("tag %s %w that can be published: Compositions need a crossplane.yaml in a folder above them", tag, ErrOtherFolder)
	}
	root, err := tagRoot(targets[0].Dir)
	if err != nil {
		return discover.Target{}, err
	}
	exact := func(t discover.Target) bool { return t.Dir == filepath.Join(root, filepath.FromSlash(folder)) }
	ending := func(t discover.Target) bool {
		return folder == "" || strings.HasSuffix(filepath.ToSlash(t.Dir), "/"+folder)
	}
	// A module comes before a crossplane.yaml, which can be named as a path.
	exactModule := func(t discover.Target) bool { return exact(t) && t.Format != discover.Composition }
	endingModule := func(t discover.Target) bool { return ending(t) && t.Format != discover.Composition }
	for _, matches := range []func(discover.Target) bool{exactModule, endingModule, exact, ending} {
		if found := slices.DeleteFunc(slices.Clone(targets), func(t discover.Target) bool { return !matches(t) }); len(found) == 1 {
			return found[0], nil
		}
	}
	named := filepath.Join(root, filepath.FromSlash(folder))
	if folder != "" && source.Exists(named) && !slices.ContainsFunc(targets, func(t discover.Target) bool { return source.Within(t.Dir, named) }) {
		return discover.Target{}, fmt.Errorf("tag %s %w at %s", tag, ErrOtherFolder, strings.Join(paths, ", "))
	}
	tags := make([]string, len(targets))
	for i, target := range targets {
		rel, err := filepath.Rel(root, target.Dir)
		if err != nil {
			return discover.Target{}, err
		}
		tags[i] = path.Join(filepath.ToSlash(rel), version)
	}
	return discover.Target{}, fmt.Errorf("tag %s does not select one module; the tags that do are %s", tag, modpack.Listing(tags))
}

func tagRoot(dir string) (string, error) {
	if root, ok := git.Root(dir); ok {
		return root, nil
	}
	return discover.Abs(".")
}
