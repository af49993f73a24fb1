package contract

import (
	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
)

var contractObserved = &check.Rule{
	ID: "contract/observed-opt-in", Severity: lint.Warning,
	Summary: "Observed resources are read without opting in",
	Doc:     "The engine fills out.input.observedResources only where it is a regular field. An optional one stays absent, so every guard on it takes the branch for nothing observed.",
	Remedy:  "declare `observedResources: [string]: {...}` in out.input, with no question mark",
	Hooks:   check.Hooks{Module: cuerule.Module(checkObservedOptIn)},
}

func checkObservedOptIn(p *cuerule.Pass) error {
	if uses := p.Refs().Under(observedInput); !p.CUE.Observes() && len(uses) > 0 {
		p.Report(lint.Finding{
			Place:   locate.Node(uses[0].Node),
			Message: "observedResources is read here, but is not a regular field of out.input, so it is never filled",
			Related: []lint.Related{{Place: p.CUE.Place(fieldpath.New("out", "input")), Message: "the input is declared here"}},
		})
	}
	return nil
}
