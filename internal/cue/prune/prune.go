// Package prune drops the definitions of imported packages that a module cannot reach.
//
// CUE sets up every imported package anew for each evaluation, at a cost that grows with its
// top-level names. Kubernetes' packages have thousands, of which a module uses a few.
package prune

import (
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/literal"
)

// Imports prunes the syntax of the packages that root imports, in place, before root is built.
// It leaves alone a package with a file for which keep is true.
func Imports(root *build.Instance, keep func(file string) bool) {
	packages := map[*build.Instance]*pkg{root: {instance: root}}
	for _, instance := range root.Dependencies() {
		packages[instance] = &pkg{instance: instance}
	}
	for _, p := range packages {
		p.packages = packages
		p.index()
	}
	for _, p := range packages {
		isKept := func(file *ast.File) bool { return keep(file.Filename) }
		if p.instance == root || slices.ContainsFunc(p.instance.Files, isKept) {
			p.useAll()
		}
		for _, decl := range p.fixed {
			p.use(decl)
		}
	}
	for _, p := range packages {
		p.dropUnused()
	}
}

type pkg struct {
	instance *build.Instance
	packages map[*build.Instance]*pkg
	// unused holds the declarations of each definition that nothing has reached so far.
	unused map[string][]ast.Decl
	// fixed holds the declarations that are no definitions, and always stay.
	fixed []ast.Decl
}

func (p *pkg) index() {
	p.unused = map[string][]ast.Decl{}
	for _, file := range p.instance.Files {
		for _, decl := range file.Decls[len(file.Preamble()):] {
			if name := definitionName(decl); name != "" {
				p.unused[name] = append(p.unused[name], decl)
			} else {
				p.fixed = append(p.fixed, decl)
			}
		}
	}
}

// definitionName returns the name that decl defines, or "" unless it is a plain definition.
func definitionName(decl ast.Decl) string {
	field, ok := decl.(*ast.Field)
	if !ok || field.Alias != nil {
		return ""
	}
	label, ok := field.Label.(*ast.Ident)
	if !ok || !strings.HasPrefix(strings.TrimPrefix(label.Name, "_"), "#") {
		return ""
	}
	return label.Name
}

func (p *pkg) useAll() {
	for name := range p.unused {
		p.useName(name)
	}
}

func (p *pkg) useName(name string) {
	decls := p.unused[name]
	delete(p.unused, name)
	for _, decl := range decls {
		p.use(decl)
	}
}

// use keeps all that n may refer to. It goes by names alone, which can only keep too much.
func (p *pkg) use(n ast.Node) {
	ast.Walk(n, func(n ast.Node) bool {
		switch x := n.(type) {
		case *ast.SelectorExpr:
			if imported := p.importedBy(x.X); imported != nil {
				name, _, _ := ast.LabelName(x.Sel)
				imported.useName(name)
				return false
			}
		case *ast.Ident:
			if imported := p.importedBy(x); imported != nil {
				imported.useAll() // the package is used as a value
			}
			if x.Name == "self" {
				p.useAll()
			}
			p.useName(x.Name)
		}
		return true
	}, nil)
}

// importedBy returns the package that expr names, or nil. Standard packages are not among them.
func (p *pkg) importedBy(expr ast.Expr) *pkg {
	ident, ok := expr.(*ast.Ident)
	if !ok {
		return nil
	}
	spec, ok := ident.Node.(*ast.ImportSpec)
	if !ok {
		return nil
	}
	path, _ := literal.Unquote(spec.Path.Value) // the loader has read it
	return p.packages[p.instance.LookupImport(path)]
}

func (p *pkg) dropUnused() {
	if len(p.unused) == 0 {
		return
	}
	for _, file := range p.instance.Files {
		file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool {
			return p.unused[definitionName(decl)] != nil
		})
	}
}
