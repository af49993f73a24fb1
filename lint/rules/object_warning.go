package rules

import (
	"github.com/cuegate/cuegate/internal/admission"
	"github.com/cuegate/cuegate/internal/check"
	"github.com/cuegate/cuegate/internal/stage"
	"github.com/cuegate/cuegate/lint"
)

var objectWarning = &check.Rule{
	ID: "object/warning", Severity: lint.Warning,
	Summary: "The API server accepts an object, with a warning",
	Doc:     "These are the server's own warnings, which only Crossplane's log would show, and numbers that the server stores as other ones.",
	Remedy:  "do as the warning says",
	Hooks: check.Hooks{Object: func(p *check.Pass, o *stage.Object) {
		for _, problem := range firstFew(o.Verdict.Warnings) {
			if problem.Class != admission.Unchecked {
				p.Report(problemAbout(o, problem))
			}
		}
	}},
}
