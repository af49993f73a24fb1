package contract

import (
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var contractSwallowed = &check.Rule{
	ID: "contract/swallowed", Severity: lint.Warning,
	Summary: "A `!= _|_` guard hides a conflict, and so drops an object",
	Doc: "`if x != _|_` is false where x is absent, and also where x holds an error. The render then succeeds without the object, and Crossplane deletes it. " +
		"A value that is only tested for its shape, or that has a branch for the error, is not reported.",
	Remedy: "test the optional field itself, or drop the guard, so that the conflict fails the render; or move the constraint into #Spec",
	Hooks:  check.Hooks{Render: cuerule.Each(checkSwallowed)},
}

func checkSwallowed(p *cuerule.Pass, r *simulate.Render) {
	for _, failed := range cuerule.Evaluated(r).FailedFields() {
		if failed.Problem.Code == renderer.AbsentField || failed.Problem.Code == renderer.NoValue {
			continue
		}
		var path refs.Path
		for _, step := range failed.Path {
			if step.IsIndex {
				break
			}
			path = append(path, step.Key)
		}
		guard, tested := swallowingGuard(p, path)
		// `_large: size & >100` and `_s3: backend & {type: "s3"}` are written to fail.
		if guard == nil || isShapeTest(p, tested) && (len(tested) == len(failed.Path) || failed.Problem.Code == renderer.Conflict) {
			continue
		}
		f := finding.OfProblem(failed.Problem)
		f.Related = []lint.Related{{Place: f.Place, Message: "the conflict is here"}}
		f.Place = locate.Node(guard)
		f.Message = "this guard treats a conflict as an absent value, so its resources are left out, and Crossplane deletes them: " + f.Message
		p.Report(f)
	}
}

// swallowingGuard returns the condition `x != _|_` that keeps resources out while the field at path
// fails, and the path of x. It returns nil where the module also tests `x == _|_`, and so expects the error.
func swallowingGuard(p *cuerule.Pass, path refs.Path) (guard ast.Expr, tested refs.Path) {
	targets := map[ast.Node]refs.Path{}
	for _, use := range p.Refs().Readers(path) {
		if len(use.Target) <= len(path) {
			targets[use.Node] = use.Target
		}
	}
	testOf := func(node ast.Node, op token.Token) refs.Path {
		if test, ok := node.(*ast.BinaryExpr); ok && test.Op == op {
			if _, isBottom := test.Y.(*ast.BottomLit); isBottom {
				return targets[test.X]
			}
		}
		return nil
	}
	expected := false
	for _, file := range p.CUE.Files() {
		ast.Walk(file, func(node ast.Node) bool {
			expected = expected || testOf(node, token.EQL) != nil
			comprehension, ok := node.(*ast.Comprehension)
			if !ok || comprehension.Fallback != nil || !declaresResource(comprehension.Value) {
				return true
			}
			for _, clause := range comprehension.Clauses {
				ast.Walk(clause, func(node ast.Node) bool {
					if target := testOf(node, token.NEQ); target != nil && guard == nil {
						guard, tested = node.(ast.Expr), target
					}
					return true
				}, nil)
			}
			return true
		}, nil)
	}
	if expected {
		return nil, nil
	}
	return guard, tested
}

func declaresResource(body ast.Node) (found bool) {
	ast.Walk(body, func(node ast.Node) bool {
		if field, ok := node.(*ast.Field); ok {
			name, _, _ := ast.LabelName(field.Label)
			found = found || name == "object" || name == "resources"
		}
		return !found
	}, nil)
	return found
}

// isShapeTest reports whether a field is a value from elsewhere, such as the spec, held against a
// constraint. A helper, by contrast, is a definition that is filled in.
func isShapeTest(p *cuerule.Pass, path refs.Path) bool {
	return slices.ContainsFunc(p.Refs().Declared(), func(d refs.Declared) bool {
		if !slices.Equal(d.Path, path) {
			return false
		}
		var name string
		switch expr := d.Expr.(type) {
		case *ast.Ident:
			name = expr.Name
		case *ast.SelectorExpr:
			name, _, _ = ast.LabelName(expr.Sel)
		default:
			return false
		}
		return !strings.HasPrefix(strings.TrimPrefix(name, "_"), "#")
	})
}
