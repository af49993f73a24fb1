package cuemodule

import (
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/data/source"
)

const notReady = `"NotReady"`

func (r reading) AlwaysNotReady(key string, at source.Place) bool {
	return r.isConstant(refs.Path{"out", "resources", key, "ready"}, hintAt(r.CUE.Files(), at))
}

// isConstant reports whether expr makes a hint NotReady, and nothing else can make it otherwise.
func (r reading) isConstant(hint refs.Path, expr ast.Expr) bool {
	if expr == nil {
		return false
	}
	firm, byDefault := saysNotReady(expr)
	// What an expression holds beside the value that it always picks is dead.
	dead := map[ast.Node]bool{}
	if firm || byDefault {
		ast.Walk(expr, func(n ast.Node) bool { dead[n] = true; return true }, nil)
	}
	// A guard on the spec decides whether the resource is there, which is no way out for its hint.
	outside := slices.Collect(maps.Values(inputParts))
	literals := r.Refs().Literals(hint)
	if slices.ContainsFunc(r.Refs().Dependences(hint, outside...), func(d refs.Dependence) bool { return !dead[d.Node] }) ||
		slices.ContainsFunc(literals, func(other *ast.BasicLit) bool { return other.Value != notReady && !dead[other] }) {
		return false
	}
	// A default or a reference may give way to what the graph does not see, such as a library.
	return firm || len(literals) > 0 && !importsLibrary(r.CUE.Files()) && (byDefault || len(r.Refs().Dependences(hint, refs.Path{"out", "input"})) == 0)
}

// saysNotReady reports whether an expression is NotReady as it is written: firmly, or unless overridden.
func saysNotReady(expr ast.Expr) (firm, byDefault bool) {
	switch x := expr.(type) {
	case *ast.BasicLit:
		return x.Value == notReady, false
	case *ast.ParenExpr:
		return saysNotReady(x.X)
	case *ast.IndexExpr:
		list, isList := x.X.(*ast.ListLit)
		if index, ok := x.Index.(*ast.BasicLit); ok && index.Value == "0" && isList && len(list.Elts) > 0 {
			return saysNotReady(list.Elts[0])
		}
	case *ast.UnaryExpr:
		marked, _ := saysNotReady(x.X)
		return false, x.Op == token.MUL && marked
	case *ast.BinaryExpr:
		_, left := saysNotReady(x.X)
		_, right := saysNotReady(x.Y)
		return false, x.Op == token.OR && (left || right)
	}
	return false, false
}

// hintAt returns the value of the field `ready` that a place points at, or nil.
func hintAt(files []*ast.File, at source.Place) (expr ast.Expr) {
	for _, file := range files {
		ast.Walk(file, func(n ast.Node) bool {
			if field, ok := n.(*ast.Field); ok {
				if name, _, _ := ast.LabelName(field.Label); name == "ready" && (locate.Spot{Node: field, Exact: true}).Value() == at {
					expr = field.Value
				}
			}
			return expr == nil
		}, nil)
	}
	return expr
}

// importsLibrary reports whether the files import anything but CUE's standard packages.
func importsLibrary(files []*ast.File) bool {
	for _, file := range files {
		for spec := range file.ImportSpecs() {
			if strings.Contains(spec.Path.Value, ".") {
				return true
			}
		}
	}
	return false
}
