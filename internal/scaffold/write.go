// Package scaffold writes a new module, and sets its repository up to check it.
package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/cue/library"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/version"
)

// Files holds a module's files by slash-separated path.
type Files map[string][]byte

// Write puts a module and the library into dir, and the workflow and the hook at the root of its
// repository where they are missing. It overwrites nothing, and returns what it wrote.
func Write(dir string, files Files) (written []string, err error) {
	if dir, err = discover.Abs(dir); err != nil {
		return nil, err
	}
	all := Files{}
	for name, data := range files {
		all[filepath.Join(dir, filepath.FromSlash(name))] = data
	}
	for _, path := range append(slices.Sorted(maps.Keys(all)), discover.PackageFiles(dir)...) {
		if source.Exists(path) {
			return nil, fmt.Errorf("%s exists, so nothing was written; name a new folder", path)
		}
	}
	root, _ := git.Root(dir)
	maps.Copy(all, automation(cmp.Or(root, dir)))
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if err := source.WriteFile(path, all[path]); err != nil {
			return written, err
		}
		written = append(written, path)
	}
	if _, err := library.Install(dir, false); err != nil {
		return written, err
	}
	return append(written, filepath.Join(dir, filepath.FromSlash(library.Folder))), nil
}

var release = regexp.MustCompile(`^v\d+\.\d+\.\d+$`)

// automation returns the workflow and the hook, less those that the repository has.
func automation(root string) Files {
	ref := version.String()
	if !release.MatchString(ref) {
		ref = "main"
	}
	files := Files{}
	for name, file := range map[string]string{".github/workflows/cuegate.yml": "workflow.yml", ".pre-commit-config.yaml": "pre-commit.yaml"} {
		path := filepath.Join(root, filepath.FromSlash(name))
		if _, err := os.Lstat(path); err != nil {
			text, _ := templates.ReadFile("template/" + file + ".tmpl") // it is embedded
			files[path] = []byte(strings.ReplaceAll(string(text), "{{.Ref}}", ref))
		}
	}
	return files
}
