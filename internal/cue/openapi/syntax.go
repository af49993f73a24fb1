package openapi

import (
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
)

// isHelper reports whether a name is that of a hidden field or a definition, which users cannot set.
func isHelper(name string) bool { return strings.HasPrefix(name, "_") || strings.HasPrefix(name, "#") }

// isConstraint reports whether expr is a bound or a validator, and so yields no value.
func isConstraint(expr ast.Node) bool {
	switch x := expr.(type) {
	case *ast.UnaryExpr:
		return x.Op != token.SUB && x.Op != token.ADD && x.Op != token.NOT
	case *ast.CallExpr:
		name := x.Fun
		if selector, ok := name.(*ast.SelectorExpr); ok {
			name, _ = selector.Sel.(*ast.Ident)
		}
		ident, ok := name.(*ast.Ident)
		if !ok || ident == nil {
			return false
		}
		return ident.Name == "matchN" || ident.Name == "matchIf" || (len(x.Args) == 1 && slices.Contains(oneArgumentValidators, ident.Name))
	}
	return false
}

var oneArgumentValidators = []string{
	"MinRunes", "MaxRunes", "HasPrefix", "HasSuffix", "Contains", "ContainsAny",
	"MinItems", "MaxItems", "MinFields", "MaxFields", "MultipleOf",
}

// expression returns the expression that a value's source holds.
func expression(n ast.Node) ast.Node {
	for {
		switch x := n.(type) {
		case *ast.Field:
			n = x.Value
		case *ast.ParenExpr:
			n = x.X
		case *ast.Alias:
			n = x.Expr
		case *ast.EmbedDecl:
			n = x.Expr
		case *ast.LetClause:
			n = x.Expr
		case *ast.Ellipsis:
			n = x.Type
		default:
			return n
		}
	}
}

// declarations returns what the struct literals hold.
func declarations(literals []ast.Node) (decls []ast.Decl) {
	for _, n := range literals {
		if literal, ok := n.(*ast.StructLit); ok {
			decls = append(decls, literal.Elts...)
		}
	}
	return decls
}

func fieldsNamed(literals []ast.Node, name string) (fields []*ast.Field) {
	for _, decl := range declarations(literals) {
		if field, ok := decl.(*ast.Field); ok && labelOf(field) == name {
			fields = append(fields, field)
		}
	}
	return fields
}

// labelOf returns a field's name, or "" for a pattern or a computed label.
func labelOf(field *ast.Field) string {
	name, _, _ := ast.LabelName(field.Label)
	return name
}

// isHelperField tells _x from "_x", which is a regular field.
func isHelperField(field *ast.Field) bool {
	ident, ok := field.Label.(*ast.Ident)
	return ok && isHelper(ident.Name)
}

func hasEllipsis(n ast.Node) bool {
	switch literal := n.(type) {
	case *ast.ListLit:
		return slices.ContainsFunc(literal.Elts, func(e ast.Expr) bool { _, ok := e.(*ast.Ellipsis); return ok })
	case *ast.StructLit:
		return slices.ContainsFunc(literal.Elts, func(d ast.Decl) bool { _, ok := d.(*ast.Ellipsis); return ok })
	}
	return false
}

func hasComprehension(literals []ast.Node) bool {
	return slices.ContainsFunc(declarations(literals), func(d ast.Decl) bool { _, ok := d.(*ast.Comprehension); return ok })
}

// hasOwnFields reports whether n is a struct literal that declares, or may declare, a regular field.
func hasOwnFields(n ast.Node) bool {
	return hasComprehension([]ast.Node{n}) || slices.ContainsFunc(declarations([]ast.Node{n}), func(d ast.Decl) bool {
		field, ok := d.(*ast.Field)
		return ok && !isHelperField(field)
	})
}

// marksDefault reports whether expr is a disjunction with a * before one of its operands.
func marksDefault(expr ast.Node) bool {
	switch x := expr.(type) {
	case *ast.BinaryExpr:
		return x.Op == token.OR && (marksDefault(x.X) || marksDefault(x.Y))
	case *ast.UnaryExpr:
		return x.Op == token.MUL
	}
	return false
}
