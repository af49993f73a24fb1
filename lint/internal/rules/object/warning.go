package object

import (
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var objectWarning = &check.Rule{
	ID: "object/warning", Severity: lint.Warning,
	Summary: "The API server accepts an object, with a warning",
	Doc:     "These are the server's own warnings, which only Crossplane's log would show, and numbers that the server stores as other ones.",
	Remedy:  "do as the warning says",
	Hooks:   check.Hooks{Object: check.AndWrapped(checkWarnings)},
}

func checkWarnings(p *check.Pass, o *simulate.Object) {
	for _, problem := range finding.FirstFew(o.Verdict.Warnings) {
		if problem.Class != apply.Unchecked {
			p.Report(finding.OfRefusal(o, problem))
		}
	}
}
