package cuemodule

import (
	"cmp"
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Branches finds the comprehensions that are written within out.resources, or around a part of it.
// One in a helper is not listed, since its text does not say where its fields end up.
func (r reading) Branches() []renderer.Branch {
	var found []renderer.Branch
	for _, file := range r.CUE.Files() {
		for _, decl := range file.Decls {
			pathsSetBy(decl, nil, &found)
		}
	}
	slices.Reverse(found) // a body was added after those within it
	slices.SortStableFunc(found, func(a, b renderer.Branch) int {
		return cmp.Or(cmp.Compare(a.Place.File, b.Place.File), cmp.Compare(a.Place.Line, b.Place.Line))
	})
	return found
}

// pathsSetBy returns the paths into objects that a node, written at a path, always sets. It adds the
// branches within the node to found.
func pathsSetBy(node ast.Node, at []string, found *[]renderer.Branch) (paths [][]string) {
	visit := func(node ast.Node, at []string) { paths = append(paths, pathsSetBy(node, at, found)...) }
	switch n := node.(type) {
	case *ast.Field:
		name, isIdentifier, err := ast.LabelName(n.Label)
		_, isPattern := n.Label.(*ast.ListLit)
		_, isAlias := n.Label.(*ast.Alias)
		isHelper := isIdentifier && (name[0] == '_' || name[0] == '#')
		if isPattern || isAlias || isHelper || n.Constraint != token.ILLEGAL {
			return nil
		}
		if err != nil {
			name = renderer.Any
		}
		path := append(slices.Clip(at), name)
		if len(path) > 3 && path[0] == "out" && path[1] == "resources" && path[3] == "object" {
			paths = append(paths, path[2:])
		}
		visit(n.Value, path)
	case *ast.StructLit:
		for _, decl := range n.Elts {
			visit(decl, at)
		}
	case *ast.ListLit:
		for _, item := range n.Elts {
			visit(item, append(slices.Clip(at), renderer.Any))
		}
	case *ast.EmbedDecl:
		visit(n.Expr, at)
	case *ast.ParenExpr:
		visit(n.X, at)
	case *ast.BinaryExpr:
		if n.Op == token.AND {
			visit(n.X, at)
			visit(n.Y, at)
		}
	case *ast.Comprehension:
		sets := pathsSetBy(n.Value, at, found)
		if len(sets) > 0 {
			*found = append(*found, renderer.Branch{Place: locate.Node(n.Clauses[0]), LastLine: n.End().Line(), Sets: sets})
		}
	}
	return paths
}
