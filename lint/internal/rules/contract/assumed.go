package contract

import (
	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var contractAssumed = &check.Rule{
	ID: "contract/assumed-input", Severity: lint.Warning,
	Summary: "The module needs a label, an annotation or a context that it may not get",
	Doc: "The XRD cannot require a label or an annotation, and the context is empty unless #Pipeline has an earlier step. " +
		"Each fixture is rendered again without them. A module that then rejects the XR with error() is not reported.",
	Remedy:      "give the value a default, as in `*input.composite.labels.team | \"none\"`, or reject its absence with error()",
	FollowsFrom: []string{"render/failed"},
	Hooks:       check.Hooks{Module: cuerule.Module(checkAssumedInputs)},
}

func checkAssumedInputs(p *cuerule.Pass) error {
	if p.CUE.Takes(engine.InputComposite) {
		renderWithout(p, "for an XR with no labels or annotations", func(in *renderer.Input) bool {
			had := in.Metadata["labels"] != nil || in.Metadata["annotations"] != nil
			in.Metadata = nil
			return had
		})
	}
	if p.CUE.Takes(engine.InputContext) && len(p.CUE.Declarations().Pipeline.Before) == 0 {
		renderWithout(p, "#Pipeline has no earlier step, and with an empty context", func(in *renderer.Input) bool {
			had := len(in.Context) > 0
			in.Context = nil
			return had
		})
	}
	return nil
}

// renderWithout reports the fixtures that fail once a part of their input is gone.
// remove takes that part away, and reports whether the input had it.
func renderWithout(p *cuerule.Pass, when string, remove func(*renderer.Input) bool) {
	for _, r := range p.Renders() {
		in := r.Input
		if r.Err != nil || r.FirstPass || r.Step > 1 || !remove(&in) {
			continue
		}
		bare := p.Render(simulate.Origin{Fixture: r.Fixture, File: r.File}, in)
		if bare.Err == nil {
			continue
		}
		// The first failure is enough: the others mostly follow from it.
		problem := bare.Err.Problems[0]
		f := finding.OfProblem(problem)
		if !problem.Deliberate && !p.CausedOn(f.Place) {
			f.Fixture = r.Fixture
			f.Message = when + ", the render fails: " + f.Message
			p.Report(f)
		}
	}
}
