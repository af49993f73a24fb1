package cuemodule

import (
	"bytes"
	"slices"
	"strconv"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/format"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
)

func (r reading) Blame(earlier renderer.Renderer, wasAt, isAt source.Place) source.Place {
	old, isCUE := earlier.(*Module)
	if !isCUE {
		return source.Place{}
	}
	s := sides{old: old.packageOf(wasAt.File), head: r.packageOf(isAt.File), owns: r.Owns}
	if s.old == nil || s.head == nil {
		return source.Place{}
	}
	was, is := fieldAt(s.old.Files, wasAt), fieldAt(s.head.Files, isAt)
	if was == nil || is == nil || !sameText(was, is) {
		return source.Place{}
	}
	changed := s.changedBehind(is, map[*ast.Field]bool{})
	if changed == nil {
		return source.Place{}
	}
	return locate.Node(changed.Label)
}

// packageOf returns the package, among those that the module is built from, that has a file, or nil.
func (m *Module) packageOf(filename string) *build.Instance {
	root := m.CUE.Value().BuildInstance()
	if root == nil {
		return nil
	}
	for _, instance := range append([]*build.Instance{root}, root.Dependencies()...) {
		if slices.ContainsFunc(instance.Files, func(file *ast.File) bool { return file.Filename == filename }) {
			return instance
		}
	}
	return nil
}

// sides is one package, before and after a change.
type sides struct {
	old, head *build.Instance
	owns      func(file string) bool
}

// through returns the author's package that a reference leads to by an import, and the rest of the reference.
func (s sides) through(reference ast.Node, path []string) (sides, []string) {
	for {
		selector, ok := reference.(*ast.SelectorExpr)
		if !ok {
			break
		}
		reference = selector.X
	}
	spec, isImport := reference.(*ast.Ident).Node.(*ast.ImportSpec)
	if !isImport {
		return s, path
	}
	importPath, _ := strconv.Unquote(spec.Path.Value) // it was parsed
	next := sides{old: s.old.LookupImport(importPath), head: s.head.LookupImport(importPath), owns: s.owns}
	if next.old == nil || next.head == nil || len(next.head.Files) == 0 || !s.owns(next.head.Files[0].Filename) {
		return s, nil
	}
	return next, path[1:]
}

// changedBehind returns the first top-level declaration that a field reaches and whose text differs.
func (s sides) changedBehind(field *ast.Field, seen map[*ast.Field]bool) (changed *ast.Field) {
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		if nested, ok := n.(*ast.Field); ok { // a label is no reference
			ast.Walk(nested.Value, visit, nil)
			return false
		}
		path := referencePath(n)
		if path == nil || changed != nil {
			return changed == nil
		}
		target, path := s.through(n, path)
		switch was, is := declaration(target.old.Files, path), declaration(target.head.Files, path); {
		case was == nil || is == nil || seen[is]:
		case sameText(was, is):
			seen[is] = true
			changed = target.changedBehind(is, seen)
		default:
			changed = is
		}
		return false
	}
	ast.Walk(field.Value, visit, nil)
	return changed
}

// referencePath returns the names in a reference such as #Limits.cpu, or nil for other syntax.
func referencePath(n ast.Node) []string {
	switch n := n.(type) {
	case *ast.Ident:
		return []string{n.Name}
	case *ast.SelectorExpr:
		if name, _, err := ast.LabelName(n.Sel); err == nil && referencePath(n.X) != nil {
			return append(referencePath(n.X), name)
		}
	}
	return nil
}

// declaration follows a path from the top of a package, for as far as struct literals lead.
func declaration(files []*ast.File, path []string) (found *ast.Field) {
	var decls []ast.Decl
	for _, file := range files {
		decls = append(decls, file.Decls...)
	}
	for _, want := range path {
		i := slices.IndexFunc(decls, func(decl ast.Decl) bool {
			field, ok := decl.(*ast.Field)
			if !ok {
				return false
			}
			name, _, _ := ast.LabelName(field.Label) // a computed label has none
			return name == want
		})
		if i < 0 {
			break
		}
		found, decls = decls[i].(*ast.Field), nil
		if literal, ok := found.Value.(*ast.StructLit); ok {
			decls = literal.Elts
		}
	}
	return found
}

// fieldAt returns the innermost field around a place.
func fieldAt(files []*ast.File, at source.Place) (found *ast.Field) {
	for _, file := range files {
		ast.Walk(file, func(n ast.Node) bool {
			field, ok := n.(*ast.Field)
			if !ok {
				return file.Filename == at.File
			}
			here := []int{at.Line, at.Column}
			start, end := field.Pos().Position(), field.End().Position()
			around := slices.Compare([]int{start.Line, start.Column}, here) <= 0 && slices.Compare(here, []int{end.Line, end.Column}) < 0
			if around {
				found = field
			}
			return around
		}, nil)
	}
	return found
}

func sameText(a, b *ast.Field) bool {
	text := func(field *ast.Field) []byte {
		data, _ := format.Node(field.Value) // it was parsed
		for _, attribute := range field.Attrs {
			data = append(data, attribute.Text...)
		}
		return bytes.Join(bytes.Fields(data), nil)
	}
	return a.Constraint == b.Constraint && bytes.Equal(text(a), text(b))
}
