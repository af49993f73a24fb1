package engine

import (
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/token"

	"github.com/cuegate/cuegate/internal/cue/locate"
)

// refusedField is where the library's definitions call error.
const refusedField = "_refused"

// refusal is one call of error.
type refusal struct {
	exists bool
	// fixed is set where the sentence is one literal.
	fixed bool
	// constraint is set for a dependency's `T | error("...")`, which only words a type's refusal.
	constraint bool
	// borrows is set for `x & null | error("...")`, which always fails, and has the place of x.
	borrows bool
}

// findRefusals returns where the module and what it imports call error.
func (m *Module) findRefusals() map[Place]refusal {
	calls := map[Place]refusal{}
	for _, instance := range append([]*build.Instance{m.instance}, m.instance.Dependencies()...) {
		for _, file := range instance.Files {
			alternatives := map[ast.Expr]ast.Expr{}
			ast.Walk(file, func(n ast.Node) bool {
				switch n := n.(type) {
				case *ast.BinaryExpr:
					if n.Op == token.OR && !m.Owns(file.Filename) {
						alternatives[n.Y] = n.X
					}
				case *ast.CallExpr:
					if name, ok := n.Fun.(*ast.Ident); ok && name.Name == "error" && len(n.Args) == 1 {
						_, fixed := n.Args[0].(*ast.BasicLit)
						borrows := alwaysFails(alternatives[n])
						calls[locate.Pos(n.Pos())] = refusal{exists: true, fixed: fixed, constraint: alternatives[n] != nil && !borrows, borrows: borrows}
					}
				}
				return true
			}, nil)
		}
	}
	return calls
}

func alwaysFails(e ast.Expr) bool {
	both, ok := e.(*ast.BinaryExpr)
	if !ok || both.Op != token.AND {
		return false
	}
	last, ok := both.Y.(*ast.BasicLit)
	return ok && last.Kind == token.NULL
}
