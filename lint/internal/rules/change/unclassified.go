package change

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/review/compat"
)

var changeUnclassified = &check.Rule{
	ID: "change/unclassified", Severity: lint.Error,
	Summary: "The schema changes in a way that cannot be shown to be safe",
	Doc:     "A difference is compatible only where that is proved. Most new CEL rules, and changes among formats or very large patterns, cannot be decided.",
	Remedy:  "try your existing XRs with `cuegate validate`; if they pass, add the breaking-change label or pass --accept-breaking",
	Hooks:   onDifference(compat.Unclassified),
}
