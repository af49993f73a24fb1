package loaded

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/mod/modfile"

	"github.com/cuegate/cuegate/internal/data/source"
)

// Reach is all that CUE's loader may read for a package, apart from dependencies in a registry.
//
// CUE reads the disk by itself. So the same files are first read here, through package source, which
// limits their size, confines them to the repository and records them.
type Reach struct {
	// Inputs lists the files that were read and the folders that were listed, present or not.
	Inputs []source.Input
	// Refused is the first file that may not be read, or nil.
	Refused *source.Error
	Authorship

	// modules maps the path of the module, and of each one that a folder replaces, to its root.
	modules map[string]string
	visited map[string]bool
}

// VendorFolders are those in cue.mod that hold packages.
var VendorFolders = []string{"gen", "pkg", "usr"}

// Survey follows the imports of the package in an absolute folder. It evaluates nothing.
func Survey(dir string) *Reach {
	r := &Reach{modules: map[string]string{}, visited: map[string]bool{}}
	r.root = cmp.Or(source.Nearest(dir, "cue.mod"), dir)
	r.readModuleFiles()
	r.readPackage(dir, r.root)
	return r
}

// readModuleFiles leaves a file that does not parse to CUE, which says why.
func (r *Reach) readModuleFiles() {
	path := filepath.Join(r.root, "cue.mod", "module.cue")
	module, err := modfile.ParseNonStrict(r.read(path), path)
	path = filepath.Join(r.root, "cue.mod", "local-module.cue")
	text := r.read(path)
	if err != nil {
		return
	}
	r.modules[module.ModuleRootPath()] = r.root
	r.sharedFolder = SharedFolder(module)
	if text == nil {
		return
	}
	local, err := modfile.ParseLocal(text, path, module)
	if err != nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(local.Deps)) {
		folder := filepath.FromSlash(local.Deps[name].ReplaceWith)
		if strings.HasPrefix(folder, ".") {
			folder = filepath.Join(r.root, folder)
		}
		switch {
		case !filepath.IsAbs(folder): // not replaced, or by another module
		case source.Escapes(folder, r.root):
			r.refuse(source.Errorf(source.Line(path, 1), "the folder that replaces %s %s", name, source.OutsideAdvice))
		default:
			replaced, _, _ := strings.Cut(name, "@")
			r.modules[replaced] = folder
			r.read(filepath.Join(folder, "cue.mod", "module.cue"))
		}
	}
}

// readPackage reads a folder, and those above it up to the module's root, whose files CUE also takes.
func (r *Reach) readPackage(dir, root string) {
	for ; !r.visited[dir] && source.Within(dir, root); dir = filepath.Dir(dir) {
		r.visited[dir] = true
		r.Inputs = append(r.Inputs, source.Input{Kind: source.Listing, Path: dir, Endings: ".cue"})
		entries, err := source.ReadDir(dir, ".cue")
		r.refuse(err)
		for _, entry := range entries {
			r.readFile(filepath.Join(dir, entry.Name()))
		}
	}
}

func (r *Reach) readFile(path string) {
	text := r.read(path)
	mode := parser.ImportsOnly
	if bytes.Contains(text, []byte("@embed(")) {
		mode = parser.ParseComments
	}
	file, _ := parser.ParseFile(path, append([]byte{}, text...), mode) // CUE reports it; nil would read the file
	if file == nil {
		return
	}
	for spec := range file.ImportSpecs() {
		quoted, _ := strconv.Unquote(spec.Path.Value)
		r.follow(ast.ParseImportPath(quoted).Path)
	}
	for _, embedded := range embeddedIn(file, noting{source.DirFS(filepath.Dir(path)), r}) {
		if source.Escapes(embedded, r.root) {
			r.refuse(source.Errorf(source.Line(path, 1), "the embedded file %s %s", filepath.Base(embedded), source.OutsideAdvice))
		} else {
			r.read(embedded)
		}
	}
}

func (r *Reach) follow(imported string) {
	if !fs.ValidPath(imported) {
		return
	}
	for _, module := range slices.Sorted(maps.Keys(r.modules)) {
		if below, inside := strings.CutPrefix(imported+"/", module+"/"); inside {
			r.readPackage(filepath.Join(r.modules[module], filepath.FromSlash(below)), r.modules[module])
		}
	}
	for _, name := range VendorFolders {
		if vendor := filepath.Join(r.root, "cue.mod", name); !r.isAbsent(vendor) {
			r.readPackage(filepath.Join(vendor, filepath.FromSlash(imported)), vendor)
		}
	}
}

func (r *Reach) isAbsent(path string) bool {
	r.Inputs = append(r.Inputs, source.Input{Kind: source.Existence, Path: path})
	return !source.Exists(path)
}

func (r *Reach) read(path string) []byte {
	r.Inputs = append(r.Inputs, source.Input{Kind: source.Content, Path: path})
	text, err := source.ReadBytes(path)
	r.refuse(err)
	if err != nil {
		return nil
	}
	return source.Text(text)
}

// refuse keeps the first refusal. Other errors, such as an absent file, are CUE's to report.
func (r *Reach) refuse(err error) {
	if refusal, refused := errors.AsType[*source.Error](err); refused && r.Refused == nil {
		r.Refused = refusal
	}
}

// noting adds what an @embed looks for to the inputs, even if it finds nothing.
type noting struct {
	source.DirFS
	reach *Reach
}

func (n noting) path(name string) string {
	return filepath.Join(string(n.DirFS), filepath.FromSlash(name))
}

func (n noting) Stat(name string) (fs.FileInfo, error) {
	n.reach.isAbsent(n.path(name))
	return n.DirFS.Stat(name)
}

func (n noting) ReadDir(name string) ([]fs.DirEntry, error) {
	n.reach.Inputs = append(n.reach.Inputs, source.Input{Kind: source.Listing, Path: n.path(name)})
	entries, err := n.DirFS.ReadDir(name)
	n.reach.refuse(err)
	return entries, err
}
