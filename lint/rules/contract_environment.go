package rules

import (
	"cuelang.org/go/cue"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var contractEnvironment = &check.Rule{
	ID: "contract/environment", Severity: lint.Warning,
	Summary: "A fixture renders only with its environment",
	Doc: "The environment is empty unless the Composition has an EnvironmentConfig step, and holds only what that cluster's configuration does. " +
		"A module that marks a key of it as required, or refuses with error(), has said that it depends on one, and is not reported.",
	Remedy: "give the key a default or, if every cluster must supply it, declare it in out.input.environment as `key!: string`",
	Hooks:  check.Hooks{Module: checkEnvironment},
}

func checkEnvironment(p *check.Pass) error {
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
		bare := p.Module.Render(simulate.Origin{Fixture: r.Fixture, File: r.File}, in)
		if bare.Err == nil {
			continue
		}
		// The first failure is enough: the others mostly follow from it.
		problem := bare.Err.Problems[0]
		if f := problemFinding(problem); !problem.Deliberate && !failsOn(p, f.Place) {
			f.Fixture, f.Message = r.Fixture, "with no environment, the render fails: "+f.Message
			p.Report(f)
		}
	}
	return nil
}
