package change

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/review/compat"
)

var changeStatus = &check.Rule{
	ID: "change/status", Severity: lint.Warning,
	Summary: "A status field or a connection detail is removed or renamed",
	Doc:     "No XR becomes invalid, but the scripts, health checks and other compositions that read the field find nothing.",
	Remedy:  "keep the field until nothing reads it",
	Hooks:   onDifference(compat.StatusLost),
}
