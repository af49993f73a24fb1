package change

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var changeUnreviewed = &check.Rule{
	ID: "change/unreviewed", Severity: lint.Notice,
	Summary: "The change, or a part of it, was not reviewed",
	Doc:     "A base that does not load must not block the change that fixes it. The changed files are still checked in full.",
	Remedy:  "review the change by hand, or against a revision in which the API had no errors",
	Hooks:   check.Hooks{Enabled: hasBase, API: checkBase, Module: checkObjectsReviewed},
}

func checkBase(p *check.Pass) error {
	if p.Review.Skipped != nil {
		p.Reportf(p.Top, "the change was not reviewed: %v", p.Review.Skipped)
	}
	if p.Review.WithoutStdlib {
		p.Reportf(p.Top, "the parameters that the stdlib adds were not compared, since it could not be read on both sides")
	}
	if p.Review.Unrelated {
		p.Report(lint.Finding{
			Message: "the history shows no commit shared with the base, so what was merged there since may look undone by this change",
			Remedy:  "fetch the history, with `git fetch --unshallow`",
		})
	}
	return nil
}

func checkObjectsReviewed(p *check.Pass) error {
	if p.Review != nil && p.Review.Objects().Skipped != "" {
		p.Report(lint.Finding{
			Message: "the objects were not compared with the base's: " + p.Review.Objects().Skipped,
			Remedy:  "review them by hand; a fixture that keeps its name is followed across a breaking change",
		})
	}
	if p.Review != nil && p.Review.Objects().BaseUnknown {
		p.Report(lint.Finding{
			Message: "a step of the base could not be run, so what it composed was not compared",
			Remedy:  "check by hand that its resources keep their keys",
		})
	}
	return nil
}
