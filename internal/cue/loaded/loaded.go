// Package loaded lists the files that CUE reads to build a package.
package loaded

import (
	"io/fs"
	"path/filepath"
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/inject/embed"

	"github.com/cuegate/cuegate/internal/data/source"
)

// Files returns the sorted files under a module's root that an instance is built from: its own, those of the
// packages that it imports, and what they embed. Dependencies from a registry are left out.
func Files(instance *build.Instance, root string) []string {
	var files []string
	for _, each := range append(instance.Dependencies(), instance) {
		if each.ModuleVersion.Version() != "" {
			continue
		}
		for _, file := range each.Files {
			if source.Within(file.Filename, root) {
				files = append(files, file.Filename)
				files = append(files, Embedded(file)...)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Embedded returns the files that a file's @embed attributes name. An attribute that is
// malformed or matches nothing is passed over, since building the package reports it.
func Embedded(file *ast.File) []string {
	return embeddedIn(file, source.DirFS(filepath.Dir(file.Filename)))
}

func embeddedIn(file *ast.File, folder fs.FS) []string {
	dir := filepath.Dir(file.Filename)
	attributes, _ := embed.EmbeddedPaths(filepath.Base(file.Filename), file)
	var files []string
	for _, attribute := range attributes {
		names, _ := attribute.FindAll(folder)
		for _, name := range names {
			files = append(files, filepath.Join(dir, filepath.FromSlash(name)))
		}
	}
	return files
}
