package bundle

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var bundleUnchecked = &check.Rule{
	ID: "bundle/unchecked", Severity: lint.Notice,
	Summary: "A ServiceBundle's stdlib could not be fetched",
	Doc:     "The inputs of built-in steps, the parameters that the stdlib adds, the fixtures, and which sections are used go unchecked. All else is checked.",
	Remedy:  "check once with access to the registry, which caches the stdlib, or name a folder with --stdlib-path",
	Hooks: check.Hooks{Enabled: isBundle, Files: func(p *check.Pass) error {
		if err := p.Conversion.Unavailable; err != nil {
			p.Reportf(p.Conversion.StdlibPlace(), "the built-in steps and the stdlib's parameters were not checked: %v", err)
		}
		return nil
	}},
}
