package contract

import (
	"strings"

	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var contractGuard = &check.Rule{
	ID: "contract/guard", Severity: lint.Error,
	Summary: "A condition, loop or assertion directly in out cannot be evaluated",
	Doc: "CUE leaves out what such a condition guards, and the render goes on without it. Crossplane then deletes the objects that have gone missing. " +
		"An assertion in a hidden field of out does not stop the render either, which is a warning.",
	Remedy: "give the field a default, or test for it first: `if x != _|_ if x {...}`",
	Hooks:  check.Hooks{Render: cuerule.Each(checkGuards)},
}

func checkGuards(p *cuerule.Pass, r *simulate.Render) {
	for _, problem := range cuerule.Evaluated(r).Unevaluated() {
		f := finding.OfProblem(problem)
		switch {
		case len(problem.Path) == 0:
			f.Message = "this cannot be evaluated, so what it guards is left out: " + problem.Detail
		// A helper that is read may fail, as long as its readers test for that.
		case strings.HasPrefix(problem.Path[0].Key, "_") && !p.Refs().Read(refs.Path{"out", problem.Path[0].Key}):
			f.Severity, f.Message = lint.Warning, "this fails, but the render goes on, since nothing reads it: "+f.Message
			f.Remedy = "to refuse the input, move the field into out.resources, or say it in #Spec"
		default:
			continue
		}
		p.Report(f)
	}
}
