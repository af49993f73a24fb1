package change

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/review/compat"
)

var changeDefault = &check.Rule{
	ID: "change/default", Severity: lint.Warning,
	Summary: "A field's default changes",
	Doc: "The API server stores a default in the XR. A changed one never reaches those that exist, so two XRs made from one manifest differ. " +
		"A field that had none gets it in every XR at once.",
	Remedy: "keep the default, or set the field in the XRs that should differ",
	Hooks:  onDifference(compat.Default),
}
