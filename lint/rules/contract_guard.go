package rules

import (
	"github.com/cuegate/cuegate/internal/stage"
	"github.com/cuegate/cuegate/lint"
)

var contractGuard = &lint.Rule{
	ID: "contract/guard", Severity: lint.Error,
	Summary: "A condition or loop directly in out cannot be evaluated",
	Doc:     "CUE leaves out what such a condition guards, and the render goes on without it. Crossplane then deletes the objects that have gone missing.",
	Remedy:  "give the field a default, or test for it first: `if x != _|_ if x {...}`",
	Hooks:   lint.Hooks{Render: checkGuards},
}

func checkGuards(p *lint.Pass, r *stage.Render) {
	for _, problem := range r.Result.Unevaluated() {
		f := problemFinding(problem)
		f.Message = "this cannot be evaluated, so what it guards is left out: " + f.Message
		p.Report(f)
	}
}
