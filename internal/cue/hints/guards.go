package hints

import (
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"

	"github.com/cuegate/cuegate/internal/renderer"
)

var comparisons = map[token.Token]renderer.Op{
	token.EQL: renderer.Equal, token.NEQ: renderer.Unequal,
	token.LSS: renderer.Less, token.LEQ: renderer.AtMost,
	token.GTR: renderer.Greater, token.GEQ: renderer.AtLeast,
}

// readGuards notes the guard of each comprehension within a node. around holds where the node stands.
func (h *reader) readGuards(node ast.Node, around renderer.Guard) {
	ast.Walk(node, func(n ast.Node) bool {
		branch, isBranch := n.(*ast.Comprehension)
		if !isBranch {
			return !isSchema(n)
		}
		guard := slices.Clip(around)
		for _, clause := range branch.Clauses {
			switch clause := clause.(type) {
			case *ast.IfClause:
				guard = append(guard, testsOf(clause.Condition)...)
			case *ast.ForClause:
				guard = append(guard, test(clause.Source, renderer.Truthy, nil)...)
			}
		}
		h.AddGuard(guard)
		h.readGuards(branch.Value, guard)
		return false
	}, nil)
}

// testsOf returns tests that make a condition true.
func testsOf(condition ast.Expr) renderer.Guard {
	switch x := unparen(condition).(type) {
	case *ast.UnaryExpr:
		if x.Op == token.NOT {
			return testsOf(x.X).Negated()
		}
	case *ast.BinaryExpr:
		switch x.Op {
		case token.LAND:
			return slices.Concat(testsOf(x.X), testsOf(x.Y))
		case token.LOR:
			return testsOf(x.X)
		}
		return comparisonOf(x)
	}
	return test(condition, renderer.Truthy, nil)
}

func comparisonOf(x *ast.BinaryExpr) renderer.Guard {
	op, isComparison := comparisons[x.Op]
	if !isComparison {
		return nil
	}
	value, isConstant := constantOf(x.Y)
	call, isCall := x.X.(*ast.CallExpr)
	var holds renderer.Guard
	switch {
	case isCall && value == 0.0 && len(call.Args) == 1: // len(list) > 0
		holds = test(call.Args[0], renderer.Truthy, nil)
	case isConstant && value == nil:
		holds = test(x.X, renderer.Set, nil)
	case isConstant:
		return test(x.X, op, value)
	}
	if op == renderer.Equal {
		return holds.Negated()
	}
	return holds
}

// constantOf returns the value of a literal, which is nil for null and _|_.
func constantOf(expr ast.Expr) (value any, isConstant bool) {
	switch x := expr.(type) {
	case *ast.BottomLit:
		return nil, true
	case *ast.BasicLit:
		switch x.Kind {
		case token.NULL:
			return nil, true
		case token.TRUE, token.FALSE:
			return x.Kind == token.TRUE, true
		case token.STRING:
			text, err := literal.Unquote(x.Value)
			return text, err == nil
		}
		return numberOf(x)
	}
	return nil, false
}

// test returns nothing unless the subject is a reference.
func test(subject ast.Expr, op renderer.Op, value any) renderer.Guard {
	path := pathOf(subject, maxLets)
	if len(path) == 0 {
		return nil
	}
	return renderer.Guard{{Path: path, Op: op, Value: value}}
}

// maxLets ends a circle of lets.
const maxLets = 8

// pathOf returns the names in a reference, through at most some lets.
func pathOf(expr ast.Expr, lets int) []string {
	var within ast.Expr
	var label ast.Label
	switch x := expr.(type) {
	case *ast.Ident:
		let, isLet := x.Node.(*ast.LetClause)
		if isLet && lets > 0 {
			return pathOf(let.Expr, lets-1)
		}
		return []string{x.Name}
	case *ast.SelectorExpr:
		within, label = x.X, x.Sel
	case *ast.IndexExpr:
		key, isFixed := x.Index.(*ast.BasicLit)
		if !isFixed {
			return nil
		}
		within, label = x.X, key
	default:
		return nil
	}
	name, _, err := ast.LabelName(label)
	if err != nil {
		return nil
	}
	return append(pathOf(within, lets), name)
}

// unparen returns the expression within parentheses.
func unparen(expr ast.Expr) ast.Expr {
	inner, isEnclosed := expr.(*ast.ParenExpr)
	if isEnclosed {
		return unparen(inner.X)
	}
	return expr
}
