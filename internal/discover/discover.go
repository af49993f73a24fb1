// Package discover finds the modules and bundles that paths stand for.
package discover

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/config"
	"github.com/cuegate/cuegate/internal/memo"
	"github.com/cuegate/cuegate/internal/source"
)

// BundleName is the file that is a ServiceBundle without being configured as one.
const BundleName = "servicebundle.yaml"

// Target is a CUE module, or a ServiceBundle. Its paths are absolute.
type Target struct {
	Dir string
	// Bundle is the bundle's file, or "" for a CUE module.
	Bundle string
}

// Find returns the targets that the paths stand for, sorted, each once. A folder stands for
// all at or below it or, if there are none, for the one around it. A file, even a deleted one,
// stands for the one around it, or for all that may share it.
func Find(paths ...string) ([]Target, error) {
	var all []Target
	var f finder
	for _, given := range paths {
		path, err := Abs(given)
		if err != nil {
			return nil, err
		}
		var found []Target
		switch info, err := os.Stat(path); {
		case err == nil && info.IsDir():
			if found, err = Under(path); err != nil {
				return nil, err
			}
			if len(found) == 0 && hasModuleFile(path) {
				found = []Target{{Dir: path}}
			} else if len(found) == 0 {
				found = f.around(path)
			}
			if len(found) == 0 {
				return nil, fmt.Errorf("found no module at or below %s: a module is a folder with cue.mod/module.cue, #API, #Spec and out; `cuegate init` makes one", given)
			}
		case err == nil || errors.Is(err, fs.ErrNotExist) && filepath.Ext(path) != "":
			found = f.ofFile(path)
		default:
			return nil, err
		}
		all = append(all, found...)
	}
	slices.SortFunc(all, func(a, b Target) int { return strings.Compare(a.Dir+"\x00"+a.Bundle, b.Dir+"\x00"+b.Bundle) })
	return slices.Compact(all), nil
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

// Under returns the targets at or below an absolute folder.
func Under(dir string) ([]Target, error) {
	// A broken configuration is reported by each module that it governs.
	settings, _ := config.Find(dir)
	var found []Target
	err := walk(dir, settings, ModuleRoot(dir) != "", &found)
	return found, err
}

func walk(dir string, settings *config.Config, inModule bool, found *[]Target) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		switch entry.Name() {
		case config.FileName:
			settings, _ = config.Read(filepath.Join(dir, config.FileName))
		case "cue.mod":
			inModule = inModule || hasModuleFile(dir)
		}
	}
	if inModule && isAPI(dir) {
		*found = append(*found, Target{Dir: dir})
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case !entry.IsDir() && isBundle(path, settings):
			*found = append(*found, Target{Dir: dir, Bundle: path})
		case !entry.IsDir() || Skipped(entry.Name()) || settings != nil && settings.Matches(settings.Exclude, path):
		default:
			if err := walk(path, settings, inModule, found); err != nil && !errors.Is(err, fs.ErrPermission) {
				return err
			}
		}
	}
	return nil
}

func isBundle(path string, settings *config.Config) bool {
	return filepath.Base(path) == BundleName || settings != nil && len(settings.Bundles.Files) > 0 &&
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
	settings memo.Map[string, *config.Config]
	targets  memo.Map[string, []Target]
}

func (f *finder) ofFile(path string) []Target {
	dir := filepath.Dir(path)
	settings := f.settings.Get(dir, func() *config.Config {
		settings, _ := config.Find(dir)
		return settings
	})
	switch {
	case settings != nil && settings.Matches(settings.Exclude, path):
		return nil
	case isBundle(path, settings) && source.Exists(path):
		return []Target{{Dir: dir, Bundle: path}}
	case filepath.Base(path) == config.FileName:
		found, _ := Under(dir)
		return found
	}
	return f.around(dir)
}

// around returns the nearest module or bundle at or above dir. From a package that several
// APIs of one CUE module share, it returns them all.
func (f *finder) around(dir string) []Target {
	return f.targets.Get(dir, func() []Target {
		switch root, bundle := ModuleRoot(dir), filepath.Join(dir, BundleName); {
		case root != "" && isAPI(dir):
			return []Target{{Dir: dir}}
		case source.Exists(bundle):
			return []Target{{Dir: dir, Bundle: bundle}}
		case dir == root:
			found, _ := Under(dir)
			return found
		case dir == filepath.Dir(dir) || source.Exists(filepath.Join(dir, ".git")):
			return nil
		}
		return f.around(filepath.Dir(dir))
	})
}

func hasModuleFile(dir string) bool { return source.Exists(filepath.Join(dir, "cue.mod")) }

// ModuleRoot returns the nearest folder at or above dir that has a cue.mod, or "".
func ModuleRoot(dir string) string {
	for !hasModuleFile(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

var contractField = regexp.MustCompile(`(?m)^[ \t]*(#API|#Spec)[ \t]*:|^(out)[ \t]*:`)

// isAPI goes by text, so that a module that does not parse is still found. A CUE module with
// less of the contract than this is a library.
func isAPI(dir string) bool {
	seen := map[string]bool{}
	for _, m := range contractField.FindAllSubmatch(Text(dir), -1) {
		seen[string(m[1])+string(m[2])] = true
	}
	if hasModuleFile(dir) {
		return len(seen) >= 2 || seen["out"] && source.Exists(filepath.Join(dir, "tests"))
	}
	return seen["#API"] && seen["out"]
}

// PackageFiles returns the CUE files directly in dir.
func PackageFiles(dir string) []string {
	var files []string
	entries, _ := os.ReadDir(dir) // what cannot be read fails the load
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".cue" {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

// Text returns the CUE files directly in dir, one after another.
func Text(dir string) []byte {
	var text []byte
	for _, file := range PackageFiles(dir) {
		data, _ := source.ReadText(file)
		text = append(append(text, data...), '\n')
	}
	return text
}

// CUEFiles returns the author's own CUE files at or below dir, with cue.mod/module.cue.
// Folders that are modules of their own are left out.
func CUEFiles(dir string) []string {
	var files []string
	if file := filepath.Join(dir, "cue.mod", "module.cue"); source.Exists(file) {
		files = append(files, file)
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == dir:
		case entry.IsDir() && (Skipped(entry.Name()) || hasModuleFile(path) || isAPI(path)):
			return fs.SkipDir
		case !entry.IsDir() && filepath.Ext(path) == ".cue" && !strings.HasPrefix(entry.Name(), "."):
			files = append(files, path)
		}
		return nil
	})
	return files
}
