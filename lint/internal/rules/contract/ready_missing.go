package contract

import (
	"fmt"
	"strings"

	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
)

var contractReadyMissing = &check.Rule{
	ID: "contract/ready-missing", Severity: lint.Warning,
	Summary: "A resource has no ready hint",
	Doc: "Crossplane counts only an explicit hint as ready, and never reads the object's own conditions. One resource without a hint " +
		"keeps the XR unready forever, unless a later step such as function-auto-ready gives it one.",
	Remedy: `add ready: "Ready", or derive the hint from out.input.observedResources`,
	Hooks:  check.Hooks{Module: cuerule.Module(checkReadyMissing)},
}

// checkReadyMissing accepts a hint that is left out until the resource is ready.
func checkReadyMissing(p *cuerule.Pass) error {
	for _, step := range p.CUE.Declarations().Pipeline.After {
		if strings.HasSuffix(step.Package, "auto-ready") {
			return nil
		}
	}
	hinted := map[string]bool{}
	objects := p.Seen()
	for _, o := range objects {
		hinted[o.Key] = hinted[o.Key] || o.Ready != renderer.Unspecified || hasMoreThanObject(o)
	}
	for _, o := range objects {
		if !hinted[o.Key] && !p.Refs().SetWhen(refs.Path{"out", "resources", o.Key, "ready"}, observedInput, requiredInput) {
			hinted[o.Key] = true
			p.Report(lint.Finding{
				Place: o.KeyPlace(), Resource: o.Key, Fixture: o.Render.Fixture, Cause: "no hint",
				Message: fmt.Sprintf("%s has no ready hint, so the XR never becomes ready", o),
			})
		}
	}
	return nil
}

// hasMoreThanObject reports whether an entry has what was meant as a hint. That has its own finding.
func hasMoreThanObject(o *simulate.Object) bool {
	for key := range keysOf(cuerule.Evaluated(o.Render).Value(), fieldpath.New("out", "resources", o.Key)) {
		if key != "object" {
			return true
		}
	}
	return false
}
