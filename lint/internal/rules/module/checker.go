package module

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

// The checker itself reports under these rules, so they have no hooks.

var configInvalid = &check.Rule{
	ID: "config/invalid", Severity: lint.Error,
	Summary: ".cuegate.yaml cannot be used",
	Doc:     "The configuration is read strictly, since a misspelt setting would silently turn a check off. APIs under a file that cannot be read are not checked, and the exit code is 2.",
}

var ignoreInvalid = &check.Rule{
	ID: "ignore/invalid", Severity: lint.Warning,
	Summary: "An ignore comment has no rule or no reason, or silences nothing",
	Doc:     "A comment whose finding is gone would hide the next one on that line.",
	Remedy:  "write `cuegate:ignore RULE reason`, or remove the comment",
}

var renderRunaway = &check.Rule{
	ID: "render/runaway", Severity: lint.Error,
	Summary: "An evaluation exceeded the time or memory limit",
	Doc: "The function in the cluster would give up on the same input. The API is checked again without that input, and other APIs are not affected. " +
		"It is a warning where only a number with no maximum does it.",
	Remedy: "limit the list or loop that grows with the input, or raise --timeout or --max-memory",
}

var moduleLeftOut = &check.Rule{
	ID: "module/left-out", Severity: lint.Notice,
	Summary: "A folder looks like an API, but is not checked",
	Doc:     "It lacks a cue.mod or an `out` field, or lies in a vendor or testdata folder. Folders under `exclude` get no notice.",
	Remedy:  "complete or move the API, or add its folder to `exclude`",
}
