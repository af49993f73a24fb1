package review

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/renderer/loader"
)

var (
	vendorFolders  = []string{"gen", "pkg", "usr"}
	embedAttribute = []byte("@embed(")
)

// reach is what a module's XRD and objects are made from. It is found without evaluating.
type reach struct {
	// packages are folders whose CUE files are read, and trees are files and folders read whole.
	packages map[string]bool
	trees    []string
	// files are the CUE files by the names that they are read under, and linked where links lead.
	files, linked []string
	// remote is set where the module imports from a registry.
	remote bool
}

func (b *Base) reach(t discover.Target) *reach {
	return b.reaches.Get(t, func() *reach {
		if t.Format == discover.Bundle {
			return bundleReach(t)
		}
		root := cmp.Or(discover.ModuleRoot(t.Dir), t.Dir)
		self, _, _ := strings.Cut(discover.ModulePath(t.Dir), "@")
		r := &reach{packages: map[string]bool{}}
		r.read(filepath.Join(root, "cue.mod"), root, self)
		r.read(t.Dir, root, self)
		return r
	})
}

func bundleReach(t discover.Target) *reach {
	r := &reach{trees: loader.BundleSources(t.File)}
	for _, tree := range r.trees {
		r.linked = append(r.linked, source.Resolve(tree))
	}
	return r
}

// read adds a package, the folders above it, whose files CUE also takes, and what they import.
func (r *reach) read(dir, root, self string) {
	for ; !r.packages[dir] && source.Within(dir, root); dir = filepath.Dir(dir) {
		r.packages[dir] = true
		if real := source.Resolve(dir); real != dir {
			r.linked = append(r.linked, real)
		}
		entries, _ := os.ReadDir(dir) // what cannot be read fails the load
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != ".cue" {
				continue
			}
			file := filepath.Join(dir, entry.Name())
			if r.files = append(r.files, file); !entry.Type().IsRegular() {
				r.linked = append(r.linked, source.Resolve(file))
			}
			text, _ := source.ReadText(file)
			if bytes.Contains(text, embedAttribute) {
				r.trees = append(r.trees, dir)
			}
			if syntax, _ := parser.ParseFile(file, text, parser.ImportsOnly); syntax != nil {
				for spec := range syntax.ImportSpecs() {
					quoted, _ := strconv.Unquote(spec.Path.Value)
					r.follow(ast.ParseImportPath(quoted).Path, root, self)
				}
			}
		}
	}
}

func (r *reach) follow(imported, root, self string) {
	if first, _, _ := strings.Cut(imported, "/"); !strings.Contains(first, ".") {
		return // the standard library
	}
	var dirs []string
	if rest, ok := strings.CutPrefix(imported+"/", self+"/"); ok {
		dirs = append(dirs, filepath.Join(root, filepath.FromSlash(rest)))
	}
	for _, name := range vendorFolders {
		dirs = append(dirs, filepath.Join(root, "cue.mod", name, filepath.FromSlash(imported)))
	}
	for _, dir := range dirs {
		r.read(dir, root, self)
	}
	r.remote = r.remote || !slices.ContainsFunc(dirs, source.Exists)
}

// meets reports whether a change to the paths may change the module.
func (r *reach) meets(changed pathSet) bool {
	for dir := range r.packages {
		// A symbolic link or a submodule changes as one file.
		if changed.packages[dir] || changed.has[dir] {
			return true
		}
	}
	return slices.ContainsFunc(r.trees, changed.anyIn) || slices.ContainsFunc(r.linked, changed.anyIn)
}

// differs reports whether the module may be another than it was. Only then is it reviewed.
func (b *Base) differs(t discover.Target) bool {
	return b.repo == nil || len(b.changed.all) > 0 && (b.reach(t).meets(b.changed) || b.inSubmodule(t))
}

// inSubmodule reports whether the target lies in another repository, which changed as a whole.
func (b *Base) inSubmodule(t discover.Target) bool {
	return slices.ContainsFunc(b.changed.around(t.Dir), func(dir string) bool { return source.Exists(filepath.Join(dir, ".git")) })
}
