package rules

import (
	"strings"

	"github.com/cuegate/cuegate/internal/locate"
	"github.com/cuegate/cuegate/internal/refs"
	"github.com/cuegate/cuegate/lint"
)

var contractPurity = &lint.Rule{
	ID: "contract/purity", Severity: lint.Error,
	Summary: "Requirements depend on what was fetched or observed",
	Doc: "Crossplane calls the function until its requirements stop changing, so they may depend on spec, metadata and environment only. " +
		"This is decided from references, guards included, so it needs no fixture that shows it.",
	Remedy: "derive the selector from spec, metadata and environment, or always ask and ignore what is not needed",
	Hooks:  lint.Hooks{Module: checkPurity},
}

var (
	observedInput = refs.Path{"out", "input", "observedResources"}
	requiredInput = refs.Path{"out", "input", "requiredResources"}
)

func checkPurity(p *lint.Pass) error {
	if use, source, found := p.Refs().Dependence(refs.Path{"out", "requirements"}, requiredInput, observedInput); found {
		p.Reportf(locate.Node(use.Node), "out.requirements depends here on %s, so it changes from one call to the next", strings.Join(source, "."))
	}
	return nil
}
