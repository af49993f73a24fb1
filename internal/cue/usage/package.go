package usage

import (
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/ast/astutil"
	"cuelang.org/go/cue/build"
)

// maxCopySteps bounds the work of giving each use of a definition its own class. Past it, the uses share one.
const maxCopySteps = 50_000

// pkg is a package. It is walked as a whole only when more than its definitions are needed.
type pkg struct {
	root   *class
	files  []file
	walked bool
	// definitions holds the declarations of each top-level definition. It is nil
	// if something else at the top, such as an embedding, could add to them.
	definitions map[string][]file
	// copying holds the class of each definition that is being walked, for its references to itself.
	copying map[string]*class
}

// file is some declarations at the top of a package, and their scope.
type file struct {
	scope *scope
	decls []ast.Decl
}

func (w *walker) pkg(instance *build.Instance) *pkg {
	if w.packages[instance] != nil {
		return w.packages[instance]
	}
	p := &pkg{root: &class{}, definitions: map[string][]file{}, copying: map[string]*class{}}
	w.packages[instance] = p
	shared := (*scope)(nil).child()
	for _, syntax := range instance.Files {
		f := file{scope: shared.child(), decls: syntax.Decls[len(syntax.Preamble()):]}
		p.files = append(p.files, f)
		declareFields(shared, p.root, f.decls)
		declareAliases(f.scope, p.root, f.decls)
		w.walkBeforeUse(p, f.scope)
		w.declareImports(f.scope, instance, syntax)
		p.index(f)
	}
	w.walkBeforeUse(p, shared)
	for name := range p.definitions {
		shared.names[name] = func() *class { return w.definition(p, name) }
	}
	return p
}

func (w *walker) walkBeforeUse(p *pkg, s *scope) {
	for name, lookUp := range s.names {
		s.names[name] = func() *class {
			w.walk(p)
			return lookUp()
		}
	}
}

func (p *pkg) index(f file) {
	for _, decl := range f.decls {
		switch decl := decl.(type) {
		case *ast.LetClause, *ast.Attribute, *ast.CommentGroup:
		case *ast.Field:
			l, _ := labelOf(decl.Label)
			if p.definitions != nil && l.hidden && strings.Contains(l.name, "#") {
				p.definitions[l.name] = append(p.definitions[l.name], file{f.scope, []ast.Decl{decl}})
			}
		default:
			p.definitions = nil
		}
	}
}

func (w *walker) declareImports(s *scope, instance *build.Instance, syntax *ast.File) {
	s.imports = map[string]*build.Instance{}
	for spec := range syntax.ImportSpecs() {
		info, err := astutil.ParseImportSpec(spec)
		imported := instance.LookupImport(info.ID)
		host, _, _ := strings.Cut(info.ID, "/")
		switch {
		case imported != nil:
			s.imports[info.Ident] = imported
			s.names[info.Ident] = func() *class { return w.walk(w.pkg(imported)) }
		case err != nil || strings.Contains(host, "."):
			w.gaveUp = true
		default: // a standard package
			s.names[info.Ident] = w.opaque
		}
	}
}

// walk returns the class of a package as a whole.
func (w *walker) walk(p *pkg) *class {
	if !p.walked {
		p.walked = true
		for _, f := range p.files {
			w.declarations(f.scope, p.root, f.decls)
		}
	}
	return p.root
}

// definition returns a class for one use of a top-level definition. With one class for all uses, a schema
// that describes both the observed and the rendered objects would make every observed object look like output.
func (w *walker) definition(p *pkg, name string) *class {
	l := label{name: name, hidden: true}
	if p.copying[name] != nil {
		return p.copying[name]
	}
	if w.steps > maxCopySteps {
		return w.walk(p).field(l)
	}
	holder := &class{}
	p.copying[name] = holder.field(l)
	defer delete(p.copying, name)
	for _, f := range p.definitions[name] {
		w.declarations(f.scope, holder, f.decls)
	}
	return holder.field(l)
}

func (w *walker) selector(s *scope, x *ast.SelectorExpr) *class {
	if name, ok := x.X.(*ast.Ident); ok && s.declaring(name.Name) != nil {
		imported := s.declaring(name.Name).imports[name.Name]
		l, _ := labelOf(x.Sel)
		if imported != nil && l.hidden && w.pkg(imported).definitions[l.name] != nil {
			return w.definition(w.pkg(imported), l.name)
		}
	}
	return fieldClass(w.expr(s, x.X), x.Sel)
}
