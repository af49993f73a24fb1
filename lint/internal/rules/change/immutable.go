package change

import (
	"slices"

	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/review"
)

var changeImmutable = &check.Rule{
	ID: "change/immutable", Severity: lint.Error,
	Summary: "The API server refuses to update an existing object",
	Doc: "The changed object is applied over the base revision's, with its defaults, as Crossplane would. Crossplane never replaces an object: " +
		"it keeps the old one and reports Synced=False, while Ready may stay True.",
	Remedy: "keep the field as it was, or give the resource a new key, so that Crossplane deletes the object and creates another; " + acknowledge,
	Hooks:  onUpdate(checkUpdateRefusals),
}

func checkUpdateRefusals(p *check.Pass, u *review.Update) {
	if u.Wrapped != nil {
		checkUpdateRefusals(p, u.Wrapped)
	}
	for _, problem := range u.Doubts {
		f := finding.About(u.New, problem.Path, "%s", problem)
		f.Severity = lint.Warning
		p.Report(shownBy(u.After, f))
	}
	for _, problem := range u.Refusals {
		f := finding.OfRefusal(u.New, problem)
		f.Message = finding.About(u.New, problem.Path, "the update of the existing object is rejected: %s", problem).Message
		if slices.Contains(u.Ignored(), "name") {
			f.Message += "; a new name does not help, since Crossplane keeps the old one"
		}
		f.Cause = "update"
		p.Report(shownBy(u.After, f))
	}
}
