package object

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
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
	Hooks:   check.Hooks{Object: check.AndWrapped(checkWarnings)},
}

func checkWarnings(p *check.Pass, o *simulate.Object) {
	for _, problem := range finding.FirstFew(o.Verdict.Warnings) {
		if problem.Class != apply.Unchecked && !isControllersChoice(o, problem) {
			p.Report(finding.OfRefusal(o, problem))
		}
	}
}

// isControllersChoice reports a warning about the form of a custom kind's finalizer. Its controller
// fixes that name, as Argo CD's does, so the author cannot follow the advice.
func isControllersChoice(o *simulate.Object, warning apply.Problem) bool {
	return o.Kind.Status != apiserver.BuiltIn && warning.Path.HasPrefix(fieldpath.New("metadata", "finalizers"))
}
