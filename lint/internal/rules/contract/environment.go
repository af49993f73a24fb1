package contract

import (
	"cuelang.org/go/cue"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var contractEnvironment = &check.Rule{
	ID: "contract/environment", Severity: lint.Warning,
	Summary: "A fixture renders only with its environment",
	Doc: "The environment is empty unless the Composition has an EnvironmentConfig step, and holds only what that cluster's configuration does. " +
		"A module that marks a key of it as required, or refuses with error(), has said that it depends on one, and is not reported.",
	Remedy:      "give the key a default or, if every cluster must supply it, declare it in out.input.environment as `key!: string`",
	FollowsFrom: []string{"render/failed"},
	Hooks:       check.Hooks{Module: cuerule.Module(checkEnvironment)},
}

func checkEnvironment(p *cuerule.Pass) error {
	for fields, err := p.CUE.Value().LookupPath(cue.ParsePath("out.input.environment")).Fields(cue.Optional(true)); err == nil && fields.Next(); {
		if fields.Selector().ConstraintType() == cue.RequiredConstraint {
			return nil
		}
	}
	for _, r := range p.Renders() {
		if r.Err != nil || r.FirstPass || r.Step > 1 || len(r.Input.Environment) == 0 {
			continue
		}
		in := r.Input
		in.Environment = nil
		bare := p.Render(simulate.Origin{Fixture: r.Fixture, File: r.File}, in)
		if bare.Err == nil {
			continue
		}
		// The first failure is enough: the others mostly follow from it.
		problem := bare.Err.Problems[0]
		if f := finding.OfProblem(problem); !problem.Deliberate && !p.CausedOn(f.Place) {
			f.Fixture, f.Message = r.Fixture, "with no environment, the render fails: "+f.Message
			p.Report(f)
		}
	}
	return nil
}
