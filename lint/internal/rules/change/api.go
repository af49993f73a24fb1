package change

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/review"
	"github.com/cuegate/cuegate/lint/internal/review/compat"
)

var changeAPI = &check.Rule{
	ID: "change/api", Severity: lint.Error,
	Summary: "The change makes a valid XR invalid",
	Doc: "After a tighter constraint or a new required field, the stored XR stays, but its render fails. " +
		"After a removed or renamed field the render works, but the stored value is dropped and the owner's manifest is rejected.",
	Remedy: "keep accepting the values that were valid, and make a new field optional or give it a default; " + acknowledge,
	Hooks: check.Hooks{
		Enabled: hasBase, Acknowledgeable: true,
		Files: onDifference(compat.Invalid).Files, Module: onEffects(checkRejections).Module,
	},
}

// checkRejections reports what only an example shows, such as a new default that an old rule refuses.
func checkRejections(p *check.Pass, effects *review.Effects) {
	for _, rejection := range effects.Rejections {
		p.Report(shownBy(rejection.Before, lint.Finding{
			Place: rejection.Declared.Or(p.XRD.APIPlace(nil)), Path: rejection.Path.String(), Cause: "rejection",
			Message: "an XR that was valid is now rejected: " + rejection.Message,
		}))
	}
}
