package contract

import (
	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
)

var contractObserved = &check.Rule{
	ID: "contract/observed-opt-in", Severity: lint.Warning,
	Summary: "An optional part of the input is read without opting in",
	Doc:     "The function fills observedResources, connectionDetails, composite and context only where they are regular fields of out.input. An optional one stays absent, so a condition on it is never true.",
	Remedy:  "declare the field in out.input, with no question mark",
	Hooks:   check.Hooks{Module: cuerule.Module(checkObservedOptIn)},
}

func checkObservedOptIn(p *cuerule.Pass) error {
	for _, name := range engine.OptionalInputs() {
		uses := p.Refs().Under(refs.Path{"out", "input", name})
		if p.CUE.Takes(name) || len(uses) == 0 {
			continue
		}
		p.Report(lint.Finding{
			Place:   locate.Node(uses[0].Node),
			Message: name + " is read here, but is not a regular field of out.input, so it is never filled",
			Remedy:  "declare `" + name + ": {...}` in out.input, with no question mark",
			Related: []lint.Related{{Place: p.CUE.Place(fieldpath.New("out", "input")), Message: "the input is declared here"}},
		})
	}
	return nil
}
