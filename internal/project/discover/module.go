package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"cuelang.org/go/mod/modfile"

	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
)

// ModulePath returns the path of the CUE module around dir, such as example.com/web@v0, without
// loading it. It is "" where there is none, or its module file cannot be read.
func ModulePath(dir string) string {
	root := ModuleRoot(dir)
	name := filepath.Join(root, "cue.mod", "module.cue")
	if data, err := source.ReadText(name); err == nil && root != "" {
		if file, err := modfile.ParseNonStrict(data, name); err == nil {
			return file.QualifiedModule()
		}
	}
	return ""
}

func hasModuleFile(dir string) bool { return source.Exists(filepath.Join(dir, "cue.mod")) }

// ModuleRoot returns the nearest folder at or above dir that has a cue.mod, or "".
func ModuleRoot(dir string) string { return source.Nearest(dir, "cue.mod") }

// IsAPI reports whether the CUE files directly in a folder are an API, even a broken one.
func IsAPI(dir string) bool { return ReadOutline(dir).isAPI(dir) }

// PackageFiles returns the CUE files directly in dir.
func PackageFiles(dir string) []string {
	var files []string
	entries, _ := source.ReadDir(dir, ".cue") // what cannot be read fails the load
	for _, entry := range entries {
		files = append(files, filepath.Join(dir, entry.Name()))
	}
	return files
}

// CUEFiles returns the author's own CUE files at or below dir, with cue.mod/module.cue.
// Folders that are modules of their own are left out.
func CUEFiles(dir string) []string {
	var files []string
	if file := filepath.Join(dir, "cue.mod", "module.cue"); source.Exists(file) {
		files = append(files, file)
	}
	return appendCUEFiles(files, dir)
}

func appendCUEFiles(files []string, dir string) []string {
	entries, _ := source.ReadDir(dir, ".cue", "/") // what cannot be read fails the load
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case !entry.IsDir():
			files = append(files, path)
		case !Skipped(entry.Name()) && !hasModuleFile(path) && !IsAPI(path):
			files = appendCUEFiles(files, path)
		}
	}
	return files
}

// importers returns the APIs of the CUE module around a shared package that import it, directly or not.
func importers(shared string) []Target {
	root := ModuleRoot(shared)
	self, _, _ := strings.Cut(ModulePath(shared), "@")
	var outlines memo.Map[string, *Outline]
	var reaches func(dir string, seen map[string]bool) bool
	reaches = func(dir string, seen map[string]bool) bool {
		if source.Within(dir, shared) {
			return true
		}
		if seen[dir] {
			return false
		}
		seen[dir] = true
		imports := outlines.Get(dir, func() *Outline { return ReadOutline(dir) }).Imports
		return slices.ContainsFunc(imports, func(path string) bool {
			below, own := strings.CutPrefix(path+"/", self+"/")
			return own && reaches(filepath.Join(root, filepath.FromSlash(below)), seen)
		})
	}
	all, _ := Under(root) // what cannot be listed is reported if it is checked
	return slices.DeleteFunc(all, func(t Target) bool { return t.Format != CUEModule || !reaches(t.Dir, map[string]bool{}) })
}
