package change

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/review/compat"
)

var changeFrozen = &check.Rule{
	ID: "change/frozen", Severity: lint.Warning,
	Summary: "A field becomes immutable",
	Doc:     "Every XR stays valid, but an edit that was allowed is now rejected.",
	Remedy:  "tell the API's users; " + accept,
	Hooks:   onDifference(compat.Frozen),
}
