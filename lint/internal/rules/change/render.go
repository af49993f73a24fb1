package change

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/review"
)

var changeRender = &check.Rule{
	ID: "change/render", Severity: lint.Error,
	Summary: "An XR that used to render now fails",
	Doc: "The XRD still accepts it, but the render fails: by a new error(), by a constraint that the XRD cannot express, or by a bug. " +
		"Crossplane then leaves its objects as they are, and reports Synced=False.",
	Remedy:      "keep rendering what the base rendered; " + acknowledge,
	FollowsFrom: []string{check.EveryRule},
	Hooks:       onEffects(checkUpgradeFailures),
}

func checkUpgradeFailures(p *check.Pass, effects *review.Effects) {
	for _, r := range effects.SearchFailures {
		p.MarkIntroduced(finding.OfProblem(r.Err.Problems[0]).Place)
	}
	for _, r := range effects.Failures {
		f := finding.OfProblem(r.Err.Problems[0])
		f.Message = "an XR that the base rendered now fails: " + f.Message
		reportOnce(p, shownBy(r, f))
	}
}
