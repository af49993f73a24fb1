// Package discover finds the modules and bundles that paths stand for.
package discover

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/manifests"
)

// BundleName is the file that is a ServiceBundle without being configured as one.
const BundleName = "servicebundle.yaml"

// bundleNames are the spellings of BundleName.
var bundleNames = []string{BundleName, "servicebundle.yml"}

// BundleIn returns the bundle in a folder, or where it would be.
func BundleIn(dir string) string {
	for _, name := range bundleNames {
		if path := filepath.Join(dir, name); source.Exists(path) {
			return path
		}
	}
	return filepath.Join(dir, BundleName)
}

// IsBundleName reports whether a file is a bundle by its name alone.
func IsBundleName(path string) bool { return slices.Contains(bundleNames, filepath.Base(path)) }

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
	all, failed := map[Target]bool{}, map[string]error{}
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

func (f *finder) under(dir string) ([]Target, error) {
	var found []Target
	err := f.walk(dir, f.settingsOf(dir), ModuleRoot(dir) != "", &found)
	return found, err
}

// settingsOf returns nil for a broken configuration, which each module that it governs reports.
func (f *finder) settingsOf(dir string) *config.Config {
	if f.instead != nil {
		return f.instead(dir)
	}
	return f.settings.Get(dir, func() *config.Config {
		settings, _ := config.Find(dir)
		return settings
	})
}

func (f *finder) walk(dir string, settings *config.Config, inModule bool, found *[]Target) error {
	entries, err := source.PeekDir(dir)
	if err != nil {
		return err
	}
	if f.instead != nil {
		settings = f.instead(dir)
	}
	for _, entry := range entries {
		switch entry.Name() {
		case config.FileName:
			settings = f.settingsOf(dir)
		case "cue.mod":
			inModule = inModule || hasModuleFile(dir)
		}
	}
	if inModule && slices.ContainsFunc(entries, isCUEFile) && IsAPI(dir) {
		*found = append(*found, Target{Dir: dir})
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case !entry.IsDir() && isBundle(path, settings):
			*found = append(*found, Target{Format: Bundle, Dir: dir, File: path})
		case !entry.IsDir() || settings != nil && settings.Matches(settings.Exclude, path):
		case Skipped(entry.Name()) && !isAPINamedVendor(path):
		default:
			if err := f.walk(path, settings, inModule, found); err != nil && !errors.Is(err, fs.ErrPermission) {
				return err
			}
		}
	}
	return nil
}

func isCUEFile(entry fs.DirEntry) bool { return filepath.Ext(entry.Name()) == ".cue" }

// isAPINamedVendor tells an API for vendors from a folder of other people's code.
func isAPINamedVendor(dir string) bool {
	return filepath.Base(dir) == "vendor" && (IsAPI(dir) || source.Exists(BundleIn(dir)))
}

func isBundle(path string, settings *config.Config) bool {
	return IsBundleName(path) || settings != nil && len(settings.Bundles.Files) > 0 &&
		strings.HasPrefix(filepath.Ext(path), ".y") && settings.Matches(settings.Bundles.Files, path) && !isBundlesCompanion(path)
}

var objectField, claimField = regexp.MustCompile(`(?m)^(apiVersion|type):`), regexp.MustCompile(`(?m)^claim:`)

// isBundlesCompanion tells apart what a glob of bundles catches too: their configuration, packages, examples and stdlib.
func isBundlesCompanion(path string) bool {
	text, _ := source.ReadText(path) // a bundle that cannot be read is reported as one
	return filepath.Base(path) == config.FileName || objectField.Match(text) && !claimField.Match(text)
}

// finder reads each folder once, since a hook may name every file of a repository.
type finder struct {
	// instead, if set, replaces the tree's own configurations.
	instead  Settings
	settings memo.Map[string, *config.Config]
	targets  memo.Map[string, []Target]
}

func (f *finder) find(given string) ([]Target, error) {
	path, err := Abs(given)
	if err != nil {
		return nil, err
	}
	switch info, err := os.Stat(path); {
	case err == nil && !info.IsDir(), errors.Is(err, fs.ErrNotExist) && filepath.Ext(path) != "":
		return f.ofFile(path), nil
	case err != nil:
		return nil, err
	}
	if found, err := f.under(path); err != nil || len(found) > 0 {
		return found, err
	}
	if hasModuleFile(path) {
		return []Target{{Dir: path}}, nil
	}
	if found := f.forFolder(path); len(found) > 0 {
		return found, nil
	}
	return nil, fmt.Errorf("found no module at or below %s: a module is a Composition or an XRD in YAML, or a folder with cue.mod/module.cue, #API, #Spec and out; `cuegate init` makes one", given)
}

// forFolder returns what a folder with no API in it stands for: the one around it, else those that
// import it, else itself if it has a part of the contract. It never stands for APIs that only lie beside it.
func (f *finder) forFolder(dir string) []Target {
	around := slices.DeleteFunc(slices.Clone(f.around(dir)), func(t Target) bool { return !source.Within(dir, t.Dir) })
	if len(around) > 0 || ModuleRoot(dir) == "" {
		return around
	}
	if found := importers(dir); len(found) > 0 {
		return found
	}
	if ReadOutline(dir).contractParts() > 0 {
		return []Target{{Dir: dir}}
	}
	return nil
}

func (f *finder) ofFile(path string) []Target {
	dir := filepath.Dir(path)
	settings := f.settingsOf(dir)
	switch {
	case settings != nil && settings.Matches(settings.Exclude, path):
		return nil
	case isBundle(path, settings) && source.Exists(path):
		return []Target{{Format: Bundle, Dir: dir, File: path}}
	case filepath.Base(path) == config.FileName:
		found, _ := f.under(dir)
		return found
	}
	return f.around(dir)
}

// around returns the nearest module or bundle at or above dir. From a package that several
// APIs of one CUE module share, it returns them all.
func (f *finder) around(dir string) []Target {
	return f.targets.Get(dir, func() []Target {
		switch root, bundle := ModuleRoot(dir), BundleIn(dir); {
		case root != "" && IsAPI(dir):
			return []Target{{Dir: dir}}
		case source.Exists(bundle):
			return []Target{{Format: Bundle, Dir: dir, File: bundle}}
		case dir == root:
			found, _ := f.under(dir)
			return found
		case dir == filepath.Dir(dir) || source.Exists(filepath.Join(dir, ".git")):
			return nil
		}
		return f.around(filepath.Dir(dir))
	})
}

// Compare orders targets by place.
func Compare(a, b Target) int {
	return cmp.Or(cmp.Compare(a.Dir, b.Dir), cmp.Compare(a.File, b.File), cmp.Compare(a.Object, b.Object))
}
