package compose

import (
	"slices"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var composeEmpty = &check.Rule{
	ID: "compose/empty", Severity: lint.Warning,
	Summary:    "No fixture renders any resource",
	Doc:        "Given no resources, Crossplane deletes all that the XR had and reports it ready. A guard that swallows an error causes exactly this. An API that only returns a status is not reported.",
	Remedy:     "look for an `if x != _|_` whose x fails for another reason than absence",
	YAMLRemedy: "look for a condition in the template that is never true",
	Hooks:      check.Hooks{Module: checkEmpty},
}

func checkEmpty(p *check.Pass) error {
	renders := p.Renders()
	if len(renders) == 0 || !writesAKey(p.Renderer.Reading()) ||
		slices.ContainsFunc(renders, func(r *simulate.Render) bool { return r.Err != nil || len(r.Objects()) > 0 || r.Result.IsPartial() }) {
		return nil
	}
	p.Reportf(p.Renderer.Place(renderer.PartResources, nil), "no fixture renders any resource; Crossplane would delete every object and report the XR ready")
	return nil
}

// writesAKey reports whether the source names a resource. A template that the environment gives may name none.
func writesAKey(reading renderer.Reading) bool {
	return slices.ContainsFunc(reading.ResourceKeys(), func(key string) bool {
		_, isWritten := reading.KeyConditions(key)
		return isWritten
	})
}
