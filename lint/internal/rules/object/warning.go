package object

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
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
		// A finalizer's name is chosen by the controller that acts on it, as Argo CD's is.
		isFinalizer := problem.Path.HasPrefix(fieldpath.New("metadata", "finalizers"))
		if problem.Class != apply.Unchecked && !isFinalizer {
			p.Report(finding.OfRefusal(o, problem))
		}
	}
}
