package openapi

import (
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
)

// scope tells a reference to another field of the input from a reference to a type or a
// constant. Evaluation cannot: it would put the other field's default in its stead.
type scope struct {
	// input counts the syntax whose names stand for values that the user supplies.
	input map[ast.Node]int
	// peers holds, for each of those literals, all that declare the same struct.
	peers map[ast.Node][]ast.Node
	// conditional holds the fields that are declared under a condition on the input.
	conditional map[*ast.Field]bool
	// detached is above zero inside syntax that was compiled apart from its file.
	detached int
}

func newScope() scope {
	return scope{input: map[ast.Node]int{}, peers: map[ast.Node][]ast.Node{}, conditional: map[*ast.Field]bool{}}
}

// enter marks the fields of the literals as input until leave is called.
func (sc *scope) enter(literals []ast.Node) (leave func()) {
	nodes := slices.Clone(literals)
	for _, decl := range declarations(literals) {
		switch decl := decl.(type) {
		case *ast.Comprehension:
			nodes = append(nodes, decl.Value)
		case *ast.Field:
			nodes = append(nodes, decl) // the scope of a pattern's alias
		}
	}
	count := func(by int) {
		for _, n := range nodes {
			sc.input[n] += by
		}
	}
	count(1)
	outer := map[ast.Node][]ast.Node{}
	for _, literal := range literals {
		outer[literal] = sc.peers[literal]
	}
	for _, literal := range literals {
		sc.peers[literal] = literals
	}
	return func() {
		count(-1)
		maps.Copy(sc.peers, outer)
	}
}

// operand returns the input field that expr reads, unless expr is made of parts that are
// judged one by one.
func (sc *scope) operand(expr ast.Node) string {
	switch x := expr.(type) {
	case nil, *ast.StructLit, *ast.BasicLit:
		return ""
	case *ast.ListLit:
		if !slices.ContainsFunc(x.Elts, func(e ast.Expr) bool { _, ok := e.(*ast.Comprehension); return ok }) {
			return ""
		}
	case *ast.BinaryExpr:
		if x.Op == token.AND || x.Op == token.OR {
			return ""
		}
	case *ast.CallExpr:
		if name, ok := x.Fun.(*ast.Ident); ok && name.Name == "close" {
			return ""
		}
	case *ast.Ident:
		if isHelper(x.Name) {
			return ""
		}
	}
	return sc.reads(expr)
}

// inDefault returns the input field that a default of the disjunction expr reads.
func (sc *scope) inDefault(expr ast.Node) string {
	switch x := expr.(type) {
	case *ast.BinaryExpr:
		if x.Op == token.OR {
			if reads := sc.inDefault(x.X); reads != "" {
				return reads
			}
			return sc.inDefault(x.Y)
		}
	case *ast.UnaryExpr:
		if x.Op == token.MUL {
			return sc.reads(x.X)
		}
	}
	return ""
}

// reads returns the first input field that n reads, also through helpers, or "".
func (sc *scope) reads(n ast.Node) string { return sc.search(n, map[ast.Node]bool{}) }

func (sc *scope) search(n ast.Node, seen map[ast.Node]bool) (found string) {
	if n == nil || seen[n] {
		return ""
	}
	seen[n] = true
	ast.Walk(n, func(n ast.Node) bool {
		if ident, ok := n.(*ast.Ident); ok && found == "" {
			found = sc.resolve(ident, seen)
		}
		if selector, ok := n.(*ast.SelectorExpr); ok && found == "" {
			found = sc.search(selector.X, seen)
			if found != "" && isSelfAlias(selector.X) {
				found, _, _ = ast.LabelName(selector.Sel)
			}
			return false
		}
		if field, ok := n.(*ast.Field); ok && found == "" {
			if _, plain := field.Label.(*ast.Ident); plain {
				found = sc.search(field.Value, seen)
				return false
			}
		}
		return found == ""
	}, nil)
	return found
}

func isSelfAlias(expr ast.Expr) bool {
	ident, ok := expr.(*ast.Ident)
	if ok {
		_, ok = ident.Node.(*ast.Alias)
	}
	return ok
}

func (sc *scope) resolve(ident *ast.Ident, seen map[ast.Node]bool) string {
	if _, inFile := ident.Scope.(*ast.File); inFile || ident.Scope == nil {
		if ident.Name == "out" {
			return "out.input" // all that the transform holds may depend on it
		}
		if _, isField := ident.Node.(ast.Expr); isField && !strings.HasPrefix(ident.Name, "#") {
			return sc.search(ident.Node, seen)
		}
	}
	switch target := ident.Node.(type) {
	case nil:
		if sc.detached > 0 && !isHelper(ident.Name) && sc.declares(ident.Name) {
			return ident.Name
		}
		return ""
	case *ast.LetClause:
		return sc.search(target.Expr, seen)
	case *ast.Alias:
		if sc.input[expression(target.Expr)] > 0 {
			return ident.Name
		}
	case *ast.BasicLit:
		if _, isLabel := ident.Scope.(*ast.Field); !isLabel {
			return "" // a constant, whoever supplies it
		}
	}
	if sc.input[ident.Scope] <= 0 {
		return ""
	}
	if !isHelper(ident.Name) {
		return ident.Name
	}
	// A definition's parameter is declared in one literal and bound in another.
	literals := append([]ast.Node{ident.Scope}, sc.peers[ident.Scope]...)
	for _, field := range fieldsNamed(literals, ident.Name) {
		if reads := sc.search(field.Value, seen); reads != "" {
			return reads
		}
	}
	return ""
}

func (sc *scope) declares(name string) bool {
	for n, count := range sc.input {
		if field, ok := n.(*ast.Field); ok && count > 0 && labelOf(field) == name {
			return true
		}
	}
	return false
}
