// Package hints reads from CUE source what its values are compared and computed with.
package hints

import (
	"slices"
	"strconv"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"

	"github.com/cuegate/cuegate/internal/renderer"
)

// reader follows names through lets, loops and fields, without regard to scope.
type reader struct {
	renderer.Hints
	// sources maps a name to those that its value is made from, and constants to its literals.
	sources   map[string][]string
	constants map[string][]*ast.BasicLit
	// origins remembers the answers of originsOf.
	origins map[string][]*renderer.Hint
}

// Read reads the author's files, and those of the packages that they import.
func Read(own, imported []*ast.File) *renderer.Hints {
	h := &reader{sources: map[string][]string{}, constants: map[string][]*ast.BasicLit{}}
	h.origins = map[string][]*renderer.Hint{}
	h.Exhaustive = true
	h.ByName = map[string]*renderer.Hint{}
	h.Constants = map[string][]string{}
	for _, file := range slices.Concat(own, imported) {
		walk(file, h.declare)
	}
	for i, file := range slices.Concat(own, imported) {
		walk(file, func(n ast.Node) {
			h.readControl(n)
			h.readComputation(n)
			if i < len(own) {
				h.readConstants(n)
				h.readLoopLimit(n)
			}
		})
	}
	for _, file := range own {
		h.readGuards(file, nil)
	}
	for name, constants := range h.constants {
		for _, constant := range constants {
			if text, err := literal.Unquote(constant.Value); err == nil {
				h.Constants[name] = append(h.Constants[name], text)
			}
		}
	}
	return &h.Hints
}

// walk leaves out the schemas, whose bounds are known already.
func walk(file *ast.File, visit func(ast.Node)) {
	ast.Walk(file, func(n ast.Node) bool {
		if isSchema(n) {
			return false
		}
		visit(n)
		return true
	}, nil)
}

func isSchema(n ast.Node) bool {
	field, isField := n.(*ast.Field)
	if !isField {
		return false
	}
	name, _, _ := ast.LabelName(field.Label)
	return name == "#Spec" || name == "#Status" || name == "#API"
}

func (h *reader) declare(n ast.Node) {
	define := func(name string, value ast.Expr) {
		if constant, ok := value.(*ast.BasicLit); ok {
			h.constants[name] = append(h.constants[name], constant)
		}
		names, _ := operands(value)
		for _, source := range names {
			if !slices.Contains(h.sources[name], source) {
				h.sources[name] = append(h.sources[name], source)
			}
		}
	}
	switch n := n.(type) {
	case *ast.Field:
		if name, _, err := ast.LabelName(n.Label); err == nil {
			define(name, n.Value)
		}
	case *ast.LetClause:
		define(n.Ident.Name, n.Expr)
	case *ast.ForClause:
		define(n.Value.Name, n.Source)
		if n.Key != nil {
			define(n.Key.Name, n.Source)
		}
	}
}

// operands returns the last name of each reference in an expression, and its literals.
func operands(expr ast.Node) (names []string, literals []*ast.BasicLit) {
	ast.Walk(expr, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			names = append(names, n.Name)
		case *ast.SelectorExpr:
			name, _, _ := ast.LabelName(n.Sel)
			names = append(names, name)
			return false
		case *ast.BasicLit:
			literals = append(literals, n)
		case *ast.Field:
			return false
		}
		return true
	}, nil)
	return names, literals
}

// reached returns the hints of the names, and of all that their values are made from. It may repeat some.
func (h *reader) reached(names []string) []*renderer.Hint {
	var hints []*renderer.Hint
	for _, name := range names {
		if h.origins[name] == nil {
			h.origins[name] = h.originsOf(name)
		}
		hints = append(hints, h.origins[name]...)
	}
	return hints
}

// originsOf returns the hint of a name, and then those of the nearest names that it is made from.
func (h *reader) originsOf(name string) []*renderer.Hint {
	const maxNames = 64
	var hints []*renderer.Hint
	names := []string{name}
	for i := 0; i < len(names); i++ {
		if h.ByName[names[i]] == nil {
			h.ByName[names[i]] = &renderer.Hint{}
		}
		hints = append(hints, h.ByName[names[i]])
		for _, source := range h.sources[names[i]] {
			if len(names) < maxNames && !slices.Contains(names, source) {
				names = append(names, source)
			}
		}
	}
	return hints
}

func (h *reader) readComputation(n ast.Node) {
	switch n := n.(type) {
	case *ast.BinaryExpr:
		if n.Op == token.AND || n.Op == token.OR {
			return
		}
	case *ast.UnaryExpr:
		if n.Op == token.MUL {
			return
		}
	case *ast.CallExpr:
	default:
		return
	}
	names, _ := operands(n)
	for _, hint := range h.reached(names) {
		hint.Computed = true
	}
}

func (h *reader) readControl(n ast.Node) {
	var deciding ast.Node
	counts := false
	switch n := n.(type) {
	case *ast.IfClause:
		deciding = n.Condition
	case *ast.ForClause:
		deciding = n.Source
	case *ast.IndexExpr:
		deciding = n.Index
	case *ast.CallExpr:
		if called, _ := operands(n.Fun); slices.Equal(called, []string{"Range"}) || slices.Equal(called, []string{"Repeat"}) {
			deciding, counts = n, true
		}
	}
	if deciding == nil {
		return
	}
	names, _ := operands(deciding)
	for _, hint := range h.reached(names) {
		hint.Branches, hint.Counted = true, hint.Counted || counts
	}
}

// readLoopLimit is for the author's own files. In a library, too many names lead to a loop's limit.
func (h *reader) readLoopLimit(n ast.Node) {
	loop, isLoop := n.(*ast.Comprehension)
	if !isLoop || loopLimit(loop) == nil {
		return
	}
	names, _ := operands(loopLimit(loop))
	for _, hint := range h.reached(names) {
		hint.Counted = true
	}
}

// loopLimit returns what a loop's index is held below, as in `for i, _ in many if i < n`, or nil.
func loopLimit(loop *ast.Comprehension) (limit ast.Node) {
	var indexes []string
	isIndex := func(expr ast.Expr) bool {
		name, ok := expr.(*ast.Ident)
		return ok && slices.Contains(indexes, name.Name)
	}
	for _, clause := range loop.Clauses {
		if each, ok := clause.(*ast.ForClause); ok {
			if each.Key != nil {
				indexes = append(indexes, each.Key.Name)
			}
			if names, _ := operands(each.Source); slices.Contains(names, "Range") {
				indexes = append(indexes, each.Value.Name)
			}
			continue
		}
		ast.Walk(clause, func(n ast.Node) bool {
			if test, ok := n.(*ast.BinaryExpr); ok {
				below, above := test.X, test.Y
				if test.Op == token.GTR || test.Op == token.GEQ {
					below, above = above, below
				}
				// One index below another only pairs the items.
				if isIndex(below) && !isIndex(above) && slices.Contains([]token.Token{token.LSS, token.LEQ, token.GTR, token.GEQ}, test.Op) {
					limit = above
				}
			}
			return true
		}, nil)
	}
	return limit
}

func (h *reader) readConstants(n ast.Node) {
	isPattern := false
	switch n := n.(type) {
	case *ast.BasicLit:
		if number, ok := numberOf(n); ok && !slices.Contains(h.Numbers, number) {
			h.Numbers = append(h.Numbers, number)
		}
		return
	case *ast.BinaryExpr:
		if slices.Contains([]token.Token{token.AND, token.OR, token.LAND, token.LOR}, n.Op) {
			return
		}
		isPattern = n.Op == token.MAT || n.Op == token.NMAT
	case *ast.CallExpr:
	default:
		return
	}
	names, literals := operands(n)
	for _, name := range names {
		if constants := h.constants[name]; len(constants) == 1 && len(h.sources[name]) == 0 {
			literals = append(literals, constants[0])
		}
	}
	for _, hint := range h.reached(names) {
		for _, constant := range literals {
			text, err := literal.Unquote(constant.Value)
			switch number, isNumber := numberOf(constant); {
			case isNumber:
				hint.Numbers = remember(hint.Numbers, number)
			case err == nil && isPattern:
				hint.Patterns = remember(hint.Patterns, text)
			case err == nil && comparesText(n):
				hint.Texts = remember(hint.Texts, text)
			}
		}
	}
}

func comparesText(n ast.Node) bool {
	if call, ok := n.(*ast.CallExpr); ok {
		called, _ := operands(call.Fun)
		return len(called) == 1 && slices.Contains([]string{"Contains", "HasPrefix", "HasSuffix", "Index"}, called[0])
	}
	return n.(*ast.BinaryExpr).Op != token.ADD
}

func remember[T comparable](list []T, value T) []T {
	const maxValues = 8
	if len(list) == maxValues || slices.Contains(list, value) {
		return list
	}
	return append(list, value)
}

// maxExact is where doubles stop holding every whole number.
const maxExact = 1 << 53

func numberOf(constant *ast.BasicLit) (float64, bool) {
	var info literal.NumInfo
	if constant.Kind != token.INT && constant.Kind != token.FLOAT || literal.ParseNum(constant.Value, &info) != nil {
		return 0, false
	}
	number, err := strconv.ParseFloat(info.String(), 64)
	return number, err == nil && number < maxExact
}
