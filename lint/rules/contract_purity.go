package rules

import (
	"strings"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var contractPurity = &check.Rule{
	ID: "contract/purity", Severity: lint.Error,
	Summary: "Requirements depend on what was fetched or observed",
	Doc: "Crossplane calls the function until its requirements stop changing, so they may depend on spec, metadata and environment only. " +
		"This is decided from references, guards included, so it needs no fixture that shows it.",
	Remedy: "derive the selector from spec, metadata and environment, or always ask and ignore what is not needed",
	Hooks:  check.Hooks{Module: checkPurity},
}

var (
	observedInput = refs.Path{"out", "input", "observedResources"}
	requiredInput = refs.Path{"out", "input", "requiredResources"}
)

func checkPurity(p *check.Pass) error {
	for _, f := range impurities(p) {
		if !failsOn(p, f.Place) {
			p.Report(f)
		}
	}
	return nil
}

func impurities(p *check.Pass) []lint.Finding {
	var findings []lint.Finding
	for _, d := range p.Refs().Dependences(refs.Path{"out", "requirements"}, requiredInput, observedInput) {
		findings = append(findings, lint.Finding{
			Place:   locate.Node(d.Node),
			Message: "out.requirements depends here on " + strings.Join(d.Source, ".") + ", so it changes from one call to the next",
		})
	}
	return findings
}
