package discover

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"cuelang.org/go/mod/modfile"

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
