package contract

import (
	"strings"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
)

// PurityRemedy is the remedy of requirements that never settle.
const PurityRemedy = "derive the selector from spec, metadata and environment, or always ask and ignore what is not needed"

var contractPurity = &check.Rule{
	ID: "contract/purity", Severity: lint.Error,
	Summary: "Requirements depend on what was fetched or observed",
	Doc: "Crossplane calls the function until its requirements stop changing, so they may depend on spec, metadata and environment only. " +
		"This is decided from references, guards included, so it needs no fixture that shows it.",
	Remedy:      PurityRemedy,
	FollowsFrom: []string{"render/failed"},
	Hooks:       check.Hooks{Module: cuerule.Module(checkPurity)},
}

var (
	observedInput    = refs.Path{"out", "input", "observedResources"}
	requiredInput    = refs.Path{"out", "input", "requiredResources"}
	connectionsInput = refs.Path{"out", "input", "connectionDetails"}
)

func checkPurity(p *cuerule.Pass) error {
	for _, f := range Impurities(p) {
		if !p.CausedOn(f.Place) {
			p.Report(f)
		}
	}
	return nil
}

// Impurities returns a finding for each reference that makes the requirements change between calls.
func Impurities(p *cuerule.Pass) []lint.Finding {
	var findings []lint.Finding
	for _, d := range p.Refs().Dependences(refs.Path{"out", "requirements"}, requiredInput, observedInput, connectionsInput) {
		findings = append(findings, lint.Finding{
			Place:   locate.Node(d.Node),
			Message: "out.requirements depends here on " + strings.Join(d.Source, ".") + ", so it changes from one call to the next",
		})
	}
	return findings
}
