package contract

import (
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var contractGuard = &check.Rule{
	ID: "contract/guard", Severity: lint.Error,
	Summary: "A condition or an assertion fails, and the render goes on without it",
	Doc: "If the condition of an `if` directly in out fails, CUE leaves out its body, and the render succeeds without it. Crossplane then deletes the objects that have gone missing. " +
		"A failed constraint in a hidden field does not stop the render either, although `cue export` rejects it: the XR that it was written to reject is composed. " +
		"That is a warning where a branch that was not taken reads the field, and no finding where the module tests the field for an error.",
	Remedy: "give the field a default, or test for it first: `if x != _|_ if x {...}`",
	Hooks:  check.Hooks{Render: cuerule.Each(checkGuards)},
}

func checkGuards(p *cuerule.Pass, r *simulate.Render) {
	result := cuerule.Evaluated(r)
	for _, problem := range result.Unevaluated() {
		if len(problem.Path) == 0 {
			f := finding.OfProblem(problem)
			f.Message = "this cannot be evaluated, so what it guards is left out: " + problem.Detail
			p.Report(f)
		}
	}
	for _, failed := range result.FailedFields() {
		checkFailedField(p, failed)
	}
}

func checkFailedField(p *cuerule.Pass, failed engine.FailedField) {
	var path refs.Path
	for _, step := range failed.Path {
		if step.IsIndex {
			break
		}
		path = append(path, step.Key)
	}
	// A library raises its errors in one field, and hands them on through another.
	if failed.Problem.Deliberate || failed.Problem.Unfit {
		path = helperOf(path)
	}
	readers := p.Refs().Readers(path)
	if slices.ContainsFunc(readers, func(use refs.Use) bool { return isTested(p.CUE.Files(), use.Node) }) {
		return
	}
	f := finding.OfProblem(failed.Problem)
	if len(readers) > 0 {
		f.Severity = lint.Warning
		f.Message = "this fails, and the render goes on only because it does not need the value: " + f.Message
		f.Remedy = "put the field under the same condition as what reads it"
	} else {
		f.Message = "this fails, but the render goes on, since nothing reads it: " + f.Message
		f.Remedy = "to reject the XR, move the constraint into #Spec or the field into out.resources"
	}
	p.Report(f)
}

// helperOf returns the path up to its first hidden field.
func helperOf(path refs.Path) refs.Path {
	for i, label := range path {
		if strings.HasPrefix(label, "_") {
			return path[:i+1]
		}
	}
	return path
}

// isTested reports whether a reference stands where an error is expected: in a comparison with
// _|_, or in one side of a disjunction.
func isTested(files []*ast.File, reference ast.Node) (tested bool) {
	for _, file := range files {
		if file.Filename != reference.Pos().Filename() {
			continue
		}
		ast.Walk(file, func(n ast.Node) bool {
			test, ok := n.(*ast.BinaryExpr)
			if ok && test.Pos().Offset() <= reference.Pos().Offset() && reference.End().Offset() <= test.End().Offset() {
				_, bottomLeft := test.X.(*ast.BottomLit)
				_, bottomRight := test.Y.(*ast.BottomLit)
				tested = tested || bottomLeft || bottomRight || test.Op == token.OR
			}
			return !tested
		}, nil)
	}
	return tested
}
