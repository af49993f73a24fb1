package change

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/review/compat"
)

var changeIdentity = &check.Rule{
	ID: "change/identity", Severity: lint.Error,
	Summary: "Crossplane cannot upgrade the XRD: its group, version, names or scope change",
	Doc: "The scope and all of the names are immutable, so even a new short name or category is rejected, and a Configuration that brings one turns unhealthy. " +
		"A renamed version is accepted, and then the CRD is never updated again. Another group or plural is another XRD.",
	Remedy:     "undo this, or add the new API as a module of its own and move the XRs to it; " + acknowledge,
	YAMLRemedy: "undo this, or add the new API as an XRD of its own and move the XRs to it; " + acknowledge,
	Hooks:      onDifference(compat.Identity),
}
