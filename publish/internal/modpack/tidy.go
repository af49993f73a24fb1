package modpack

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/load"
	"cuelang.org/go/cue/parser"
	"golang.org/x/mod/semver"

	"github.com/cuegate/cuegate/internal/cue/loaded"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/registry/modules"
)

const (
	tidyRemedy = "; run `cue mod tidy`"
	notPacked  = "the module needs this file, but symbolic links, files that git ignores and other tools' files are not published: " +
		"make it a plain, committed file or, if it is generated, pass --allow-file GLOB"
)

// CheckWhole refuses a packed module that lacks a file which the folder's package is made of, or whose
// dependencies are not exactly those that its files need. CUE's own check of that is not a public API.
func (f *Folder) CheckWhole(packed *modules.Module, dependencies Pinned) error {
	if f.cutout != nil {
		return cmp.Or(f.checkCutout(packed, dependencies), f.checkVersions(dependencies))
	}
	if err := f.checkPacked(packed, dependencies); err != nil {
		return err
	}
	if err := f.checkVersions(dependencies); err != nil {
		return err
	}
	imports, err := f.imports(packed.Dir)
	if err != nil {
		return err
	}
	used := map[string]bool{}
	for _, importPath := range slices.Sorted(maps.Keys(imports)) {
		instance := load.Instances([]string{importPath}, &load.Config{Dir: packed.Dir, Registry: dependencies})[0]
		if instance.Err != nil {
			return source.Errorf(imports[importPath], "the module is not tidy: cannot import %q: %v%s", importPath, instance.Err, tidyRemedy)
		}
		for _, each := range withImports(instance) {
			used[each.ModuleVersion.String()] = true
		}
	}
	var unused []string
	for _, dependency := range dependencies {
		if !used[dependency.Version.String()] {
			unused = append(unused, dependency.Version.String())
		}
	}
	if len(unused) > 0 {
		return f.fault(moduleFile, "the module is not tidy: nothing imports %s%s", Listing(unused), tidyRemedy)
	}
	return nil
}

func withImports(instance *build.Instance) []*build.Instance {
	return append(instance.Dependencies(), instance)
}

func (f *Folder) checkPacked(packed *modules.Module, dependencies Pinned) error {
	root := load.Instances([]string{"."}, &load.Config{Dir: f.Dir, Registry: dependencies})[0]
	for _, file := range loaded.Files(root, f.Dir) {
		name, err := filepath.Rel(f.Dir, file)
		if err != nil {
			return err
		}
		if !source.Exists(filepath.Join(packed.Dir, name)) {
			return f.fault(name, notPacked)
		}
	}
	return nil
}

// checkVersions refuses a dependency that is older than another dependency needs.
func (f *Folder) checkVersions(dependencies Pinned) error {
	for _, dependency := range dependencies {
		for _, needed := range dependency.File.DepVersions() {
			if listed := f.file.Deps[needed.Path()]; listed != nil && semver.Compare(listed.Version, needed.Version()) < 0 {
				return f.fault(moduleFile, "the module is not tidy: %s needs %s, but %s is listed%s", dependency.Version, needed, listed.Version, tidyRemedy)
			}
		}
	}
	return nil
}

// imports returns the packages, beside built-in ones, that the files in dir import under any build tags,
// each with a place in the author's folder.
func (f *Folder) imports(dir string) (map[string]source.Place, error) {
	imports := map[string]source.Place{}
	files := os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := name != "." && (strings.ContainsAny(entry.Name()[:1], "._") || entry.Name() == "cue.mod")
		if entry.IsDir() && hidden {
			return fs.SkipDir
		}
		if entry.IsDir() || hidden || path.Ext(name) != ".cue" {
			return nil
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		syntax, err := parser.ParseFile(f.path(name), data, parser.ImportsOnly)
		if err != nil {
			return f.fault(name, "%v", err)
		}
		if isIgnored(syntax) {
			return nil
		}
		for spec := range syntax.ImportSpecs() {
			importPath, err := strconv.Unquote(spec.Path.Value)
			if err != nil {
				return fmt.Errorf("%s: %w", spec.Pos(), err)
			}
			if first, _, _ := strings.Cut(importPath, "/"); strings.Contains(first, ".") {
				imports[importPath] = imports[importPath].Or(source.Line(f.path(name), spec.Pos().Line()))
			}
		}
		return nil
	})
	return imports, err
}

func isIgnored(file *ast.File) bool {
	return slices.ContainsFunc(file.Preamble(), func(declaration ast.Decl) bool {
		attribute, ok := declaration.(*ast.Attribute)
		return ok && strings.HasPrefix(attribute.Text, "@ignore(")
	})
}
