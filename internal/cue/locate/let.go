package locate

import (
	"cuelang.org/go/cue/ast"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// InLet follows a path that leads through a let clause, which no value can be asked for, in the
// syntax. The spot is empty where the path names none.
func InLet(files []*ast.File, path fieldpath.Path) (spot Spot) {
	for _, file := range files {
		ast.Walk(file, func(n ast.Node) bool {
			if clause, ok := n.(*ast.LetClause); ok {
				for i, step := range path {
					if step.Key == clause.Ident.Name && spot.Node == nil {
						spot = Spot{Node: clause.Ident, Depth: i + 1}
						descend(clause.Expr, path, i+1, &spot)
					}
				}
			}
			return spot.Node == nil
		}, nil)
	}
	return spot
}

// descend keeps in spot the deepest field of the path that is written below n.
func descend(n ast.Node, path fieldpath.Path, depth int, spot *Spot) {
	switch n := n.(type) {
	case *ast.BinaryExpr:
		descend(n.X, path, depth, spot)
		descend(n.Y, path, depth, spot)
	case *ast.StructLit:
		for _, decl := range n.Elts {
			descend(decl, path, depth, spot)
		}
	case *ast.EmbedDecl:
		descend(n.Expr, path, depth, spot)
	case *ast.Comprehension:
		descend(n.Value, path, depth, spot)
	case *ast.Field:
		if name, _, _ := ast.LabelName(n.Label); depth < len(path) && name != "" && name == path[depth].Key {
			if depth >= spot.Depth {
				*spot = Spot{Node: n, Exact: depth+1 == len(path), Depth: depth + 1}
			}
			descend(n.Value, path, depth+1, spot)
		}
	}
}
