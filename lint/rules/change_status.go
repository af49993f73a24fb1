package rules

import (
	"github.com/cuegate/cuegate/internal/change/compat"
	"github.com/cuegate/cuegate/internal/check"
	"github.com/cuegate/cuegate/lint"
)

var changeStatus = &check.Rule{
	ID: "change/status", Severity: lint.Warning,
	Summary: "A status field is removed or renamed",
	Doc:     "No composite becomes invalid, but the scripts, health checks and other compositions that read the field find nothing.",
	Remedy:  "keep the field until nothing reads it",
	Hooks:   onDifference(compat.StatusLost),
}
