package change

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/review"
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
	if p.Review == nil {
		return nil
	}
	effects := p.Review.Objects()
	if effects.Skipped != "" {
		p.Report(lint.Finding{
			Message: "the objects were not compared with the base's: " + effects.Skipped,
			Remedy:  "review them by hand; a fixture that keeps its name is followed across a breaking change",
		})
	}
	if len(effects.UnknownSteps) > 0 {
		p.Report(lint.Finding{
			Message: fmt.Sprintf("what the base composes in step %s was not compared, since that could not be run in full", quoted(effects.UnknownSteps)),
			Remedy:  "check by hand that those resources keep their keys",
		})
	}
	if len(effects.Uncompared) > 0 {
		p.Report(lint.Finding{
			Message: fmt.Sprintf("the change alters how %s is rendered, and no XR that was tried has that in the base, so it was not reviewed", quoted(effects.Uncompared)),
			Place:   p.Renderer.Place(renderer.PartResources, nil),
			Remedy:  "add a fixture that renders it",
		})
	}
	reportUnreached(p, effects.Unreached)
	return nil
}

func reportUnreached(p *check.Pass, unreached []*review.Update) {
	if len(unreached) == 0 {
		return
	}
	var keys []string
	for _, u := range unreached {
		keys = append(keys, u.Old.Key)
	}
	f := lint.Finding{
		Message: fmt.Sprintf("%s can no longer be rendered offline, so what the change does to the live objects was not reviewed", quoted(keys)),
		Remedy:  "check by hand that they stay as they are",
	}
	if gap := unreached[0].Gap; gap != nil {
		f.Place = gap.Place
		f.Remedy = cmp.Or(gap.Remedy, f.Remedy)
	}
	p.Report(f)
}

// quoted lists the first few of some names.
func quoted(keys []string) string {
	var all []string
	for _, key := range keys {
		if !slices.Contains(all, strconv.Quote(key)) {
			all = append(all, strconv.Quote(key))
		}
	}
	return finding.SomeOf(all)
}
