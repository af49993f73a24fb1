package change

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/review"
)

var changePort = &check.Rule{
	ID: "change/port", Severity: lint.Warning,
	Summary: "An API that is rewritten in another format behaves differently",
	Doc: "When a change replaces a Composition with a module, or the reverse, both are run as `cuegate compare` runs them. " +
		"What would delete or replace a live object is reported by the other rules of this family. This one reports the rest.",
	Remedy:      "keep the old behaviour here, and change it in a separate pull request; `cuegate compare` shows the differences",
	FollowsFrom: []string{"change/render", "change/immutable", "change/data-loss", "change/stranded", "change/replacement", "change/deleted", "change/name", "change/kind"},
	Hooks: onEffects(func(p *check.Pass, effects *review.Effects) {
		for _, f := range effects.Ported {
			reportOnce(p, f)
		}
	}),
}
