package xrd

import (
	"fmt"
	"maps"
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/format"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
)

var xrdDefault = &check.Rule{
	ID: "xrd/default", Severity: lint.Warning,
	Summary: "A default of #Spec never applies, or lies outside its field's bounds",
	Doc: "CUE gives no default to a field that is marked ? or !, that has two defaults, or whose default fails a constraint that it is unified with; nor does the XRD. " +
		"A default is an alternative of its own, so the bounds beside it do not apply to it: `*0 | int & >=1` allows 0. The same goes for a string beside a pattern or a length limit, " +
		"unless it is empty or the module compares something with it, as with `*\"auto\"` and `if size == \"auto\"`.",
	Remedy: "keep one default",
	Hooks:  check.Hooks{Module: cuerule.Module(checkDefaults)},
}

func checkDefaults(p *cuerule.Pass) error {
	if p.XRD == nil {
		return nil
	}
	choices := map[lint.Place]*ast.Field{}
	for _, file := range p.CUE.Files() {
		ast.Walk(file, func(n ast.Node) bool {
			if field, ok := n.(*ast.Field); ok {
				choices[startOf(locate.Node(field))] = field
			}
			return true
		}, nil)
	}
	var visit func(fieldpath.Path, *extv1.JSONSchemaProps)
	visit = func(path fieldpath.Path, s *extv1.JSONSchemaProps) {
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			property := s.Properties[name]
			at := path.Key(name)
			place := startOf(p.XRD.Place(at))
			if field := choices[place]; field != nil {
				delete(choices, place) // a definition may serve several fields
				checkDefault(p, xrd.FieldName(at), field, property.Default != nil, xrd.Demands(*s, name))
			}
			visit(at, &property)
		}
		if element := xrd.ElementOf(s); element != nil {
			visit(path.Index(0), element)
		}
	}
	visit(fieldpath.New("spec"), p.XRD.Spec)
	return nil
}

func startOf(at lint.Place) lint.Place {
	return lint.Place{File: at.File, Line: at.Line, Column: at.Column}
}

func checkDefault(p *cuerule.Pass, path string, field *ast.Field, applies, required bool) {
	conjuncts := operands(field.Value, token.AND)
	var defaults, others []ast.Expr
	for _, conjunct := range conjuncts {
		for _, option := range operands(conjunct, token.OR) {
			if marked, ok := option.(*ast.UnaryExpr); ok && marked.Op == token.MUL {
				defaults = append(defaults, marked.X)
			} else {
				others = append(others, option)
			}
		}
	}
	if len(defaults) == 0 {
		return
	}
	f := lint.Finding{Place: locate.Node(defaults[len(defaults)-1]), Path: path}
	switch {
	case !applies && (field.Constraint == token.OPTION || field.Constraint == token.NOT):
		f.Message = fmt.Sprintf("the default of %s never applies, because the field is marked %s", path, field.Constraint)
		f.Remedy = fmt.Sprintf("remove the %s to have the default, or remove the *", field.Constraint)
	case required && len(conjuncts) > 1:
		f.Message = fmt.Sprintf("the default of %s never applies, because it conflicts with another constraint or default of the field, so the field is required", path)
		f.Remedy = "keep one default, and one that the constraints allow"
	case required && len(defaults) > 1:
		f.Message = fmt.Sprintf("%s has %d defaults, so none applies and the field is required", path, len(defaults))
	case applies && len(conjuncts) == 1 && len(others) == 1:
		value, bounds := standalone(p, defaults[0]), standalone(p, others[0])
		kind := value.Kind() & bounds.IncompleteKind() & (cue.NumberKind | cue.StringKind)
		if kind == cue.BottomKind || bounds.IsConcrete() || value.Unify(bounds).Err() == nil {
			return
		}
		if kind == cue.StringKind && isSpecialWord(p.CUE.Files(), value) {
			return
		}
		if op, _ := bounds.Eval().Expr(); op == cue.OrOp {
			return // a list of values, to which the default adds one
		}
		f.Message = fmt.Sprintf("the default of %s, %v, is outside its bounds, %s", path, value, printed(others[0]))
		f.Remedy = fmt.Sprintf("change the default or the bound; to allow that one value on purpose, write *%v | %[1]v | …", value)
	default:
		return
	}
	p.Report(f)
}

// operands returns what the operator joins in expr, or expr alone.
func operands(expr ast.Expr, op token.Token) []ast.Expr {
	switch x := expr.(type) {
	case *ast.ParenExpr:
		return operands(x.X, op)
	case *ast.BinaryExpr:
		if x.Op == op {
			return append(operands(x.X, op), operands(x.Y, op)...)
		}
	}
	return []ast.Expr{expr}
}

// standalone evaluates an expression at the top of the package. One that reads a sibling is an error.
func standalone(p *cuerule.Pass, expr ast.Expr) cue.Value {
	root := p.CUE.Value()
	return root.Context().CompileBytes(printed(expr), cue.Scope(root), cue.InferBuiltins(true))
}

func printed(expr ast.Expr) []byte {
	text, _ := format.Node(expr) // it was parsed, so it prints
	return text
}

// isSpecialWord reports whether a string default stands for something other than itself: it is
// empty, or the module compares a value with it.
func isSpecialWord(files []*ast.File, value cue.Value) bool {
	word, _ := value.String()
	isWord := func(expr ast.Expr) bool {
		text, ok := expr.(*ast.BasicLit)
		if !ok {
			return false
		}
		unquoted, err := literal.Unquote(text.Value)
		return err == nil && unquoted == word
	}
	special := word == ""
	for _, file := range files {
		ast.Walk(file, func(n ast.Node) bool {
			test, ok := n.(*ast.BinaryExpr)
			isEquality := ok && (test.Op == token.EQL || test.Op == token.NEQ)
			if isEquality && (isWord(test.X) || isWord(test.Y)) {
				special = true
			}
			return !special
		}, nil)
	}
	return special
}
