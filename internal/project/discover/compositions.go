package discover

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/manifests"
)

// Sources returns the files that a Composition's target is loaded from.
func (t Target) Sources() manifests.Sources { return t.Manifests.Unpack(t.Dir) }

// Identity is the target without what it is loaded from, which a change may alter.
func (t Target) Identity() Target {
	t.Manifests = ""
	return t
}

// Compositions returns the Compositions of the tree at an absolute folder, and its XRDs that
// have none. Named paths are searched even if they lie in a folder that is otherwise skipped.
func Compositions(root string, named ...string) []Target {
	return compositions(&manifestFilter{}, root, named)
}

// Manifests returns the index in which Compositions looks.
func Manifests(root string, named ...string) *manifests.Index {
	return manifests.New(root, new(manifestFilter).skips, named...)
}

func compositions(filter *manifestFilter, root string, named []string) []Target {
	var targets []Target
	for _, api := range manifests.New(root, filter.skips, named...).APIs() {
		if api.Composition == nil && api.XRD != nil && filter.isOthers(api.File, root) {
			continue
		}
		dir := filepath.Dir(api.File)
		targets = append(targets, Target{Format: Composition, Dir: dir, File: api.File, Object: api.Name, Manifests: api.Pack(dir)})
	}
	return targets
}

// manifestFilter leaves out what the settings exclude, and what cuegate itself generates.
type manifestFilter struct {
	// instead, if set, replaces the tree's own configurations.
	instead  Settings
	byFolder memo.Map[string, *config.Config]
}

// settings returns those that govern a folder, or nil. Broken ones are reported by each module.
func (f *manifestFilter) settings(dir string) *config.Config {
	if f.instead != nil {
		return f.instead(dir)
	}
	return f.byFolder.Get(dir, func() *config.Config {
		isTop := dir == filepath.Dir(dir) || source.Exists(filepath.Join(dir, ".git"))
		if !isTop && !source.Exists(filepath.Join(dir, config.FileName)) {
			return f.settings(filepath.Dir(dir))
		}
		settings, _ := config.Find(dir)
		return settings
	})
}

func (f *manifestFilter) skips(path string, isDir bool) bool {
	settings := f.settings(filepath.Dir(path))
	if settings != nil && len(settings.Exclude) > 0 && settings.Matches(settings.Exclude, path) {
		return true
	}
	return isDir && (Skipped(filepath.Base(path)) || isBundlesPackage(path, settings))
}

// isBundlesPackage reports whether a folder holds what a bundle beside it was converted to.
func isBundlesPackage(dir string, settings *config.Config) bool {
	if !strings.HasPrefix(filepath.Base(dir), "xpkg") {
		return false
	}
	entries, _ := source.PeekDir(filepath.Dir(dir)) // it has just been listed
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return isBundle(filepath.Join(filepath.Dir(dir), entry.Name()), settings)
	})
}

// isOthers reports whether an XRD with no Composition is not the author's own work: a CUE
// module's golden, or a copy that is kept for its schema.
func (f *manifestFilter) isOthers(file, root string) bool {
	relative, _ := filepath.Rel(root, filepath.Dir(file)) // both are absolute
	if ModuleRoot(filepath.Dir(file)) != "" || slices.Contains(strings.Split(filepath.ToSlash(relative), "/"), manifests.CRDFolder) {
		return true
	}
	text, _ := source.ReadText(file)
	if bytes.HasPrefix(text, []byte("# Written by `cuegate")) {
		return true
	}
	settings := f.settings(filepath.Dir(file))
	return settings != nil && slices.ContainsFunc(settings.CRDs.Paths, func(path string) bool { return source.Within(file, settings.Resolve(path)) })
}

// TreeOf returns the folder in which the files of a path's APIs are looked for: the git root or,
// outside a repository, the current folder if it holds the path.
func TreeOf(path string) string {
	if root := source.Nearest(path, ".git"); root != "" {
		return root
	}
	if here, err := Abs("."); err == nil && source.Within(path, here) {
		return here
	}
	if info, err := source.Stat(path); err == nil && info.IsDir() {
		return path
	}
	return filepath.Dir(path)
}

// findCompositions returns, for each of the paths as it is given, the Compositions that it stands
// for. Each tree is indexed once. hasOthers says whether a path stands for targets of another format.
func findCompositions(paths []string, hasOthers map[string]bool, filter *manifestFilter) map[string][]Target {
	absolute := map[string]string{}
	byTree := map[string][]string{}
	for _, given := range paths {
		path, err := Abs(given)
		if err != nil || filepath.Ext(path) == ".cue" {
			continue
		}
		tree := TreeOf(path)
		// One CUE module is checked without a look at the rest of a large tree.
		if hasOthers[given] && path != tree && !manifests.MayHoldAPI(path, filter.skips) {
			continue
		}
		absolute[given] = path
		byTree[tree] = append(byTree[tree], given)
	}
	found := map[string][]Target{}
	for tree, givens := range byTree {
		var named []string
		for _, given := range givens {
			if isWanted(absolute[given], filter) {
				named = append(named, absolute[given])
			}
		}
		all := newOwners(compositions(filter, tree, named))
		for _, given := range givens {
			found[given] = all.of(absolute[given], hasOthers[given])
		}
	}
	return found
}

// isWanted is false for an excluded file, which a hook passes along with all others.
func isWanted(path string, filter *manifestFilter) bool {
	return !manifests.IsManifest(path) || !filter.skips(path, false)
}

// owners finds the Compositions that a path stands for.
type owners struct {
	targets []Target
	// readers has, for each file, the targets that are loaded from it.
	readers map[string][]Target
}

func newOwners(targets []Target) owners {
	o := owners{targets: targets, readers: map[string][]Target{}}
	for _, target := range targets {
		for _, file := range target.Sources().Files() {
			o.readers[file] = append(o.readers[file], target)
		}
	}
	return o
}

// of returns the targets at or below a path. Failing that, it returns those that read what is there.
func (o owners) of(path string, hasOthers bool) []Target {
	if filepath.Base(path) == config.FileName {
		return o.below(filepath.Dir(path))
	}
	found := o.below(path)
	if len(found) > 0 || hasOthers {
		return found
	}
	if readers := o.readers[path]; len(readers) > 0 {
		return readers
	}
	for file, readers := range o.readers {
		if strings.HasPrefix(file, path+string(filepath.Separator)) {
			found = append(found, readers...)
		}
	}
	// Fixtures, templates and CRDs are found by where they lie.
	for dir := path; len(found) == 0 && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == manifests.CRDFolder {
			return o.below(filepath.Dir(dir))
		}
		found = slices.DeleteFunc(slices.Clone(o.targets), func(t Target) bool { return t.Dir != filepath.Dir(dir) })
	}
	return found
}

func (o owners) below(path string) []Target {
	return slices.DeleteFunc(slices.Clone(o.targets), func(t Target) bool {
		return t.File != path && !strings.HasPrefix(t.File, strings.TrimSuffix(path, string(filepath.Separator))+string(filepath.Separator))
	})
}

// Packaged returns the objects of the Configuration whose crossplane.yaml is named.
func Packaged(meta manifests.Ref) ([]*manifests.Object, error) {
	return manifests.New(filepath.Dir(meta.File), new(manifestFilter).skips).Packaged(meta)
}

// AllCompositions reports whether there are targets, and none is of another format.
func AllCompositions(targets []Target) bool {
	return len(targets) > 0 && !slices.ContainsFunc(targets, func(t Target) bool { return t.Format != Composition })
}
