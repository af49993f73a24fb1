package discover

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
)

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
	return nil, fmt.Errorf("found no module, Composition, XRD or ServiceBundle at or below %s; `cuegate init` starts a module, which is a folder with cue.mod/module.cue, #API, #Spec and out", given)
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
