package change

import (
	"encoding/json"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/review"
	"github.com/cuegate/cuegate/lint/internal/review/compat"
)

// accept ends the remedy of a change that needs no new major version.
const accept = "if that is intended, add the breaking-change label or pass --accept-breaking"

// acknowledge ends the remedy of a break. No flag lets `publish` release one under a minor version.
const acknowledge = accept + ", and release it as a major version"

// destructive marks the hooks of a rule on data or cloud resources.
func destructive(hooks check.Hooks) check.Hooks {
	hooks.Destructive = true
	return hooks
}

func hasBase(p *check.Pass) bool { return p.Options.Base != "" || p.Options.BaseDir != "" }

// onDifference makes the hooks of a rule that reports one class of difference between two XRDs.
func onDifference(class compat.Class) check.Hooks {
	return check.Hooks{Enabled: hasBase, Acknowledgeable: true, Files: func(p *check.Pass) error {
		if p.Review == nil {
			return nil
		}
		for _, d := range p.Review.API {
			if d.Class == class {
				// One definition may be the type of many fields.
				p.Report(lint.Finding{Place: d.Place, Path: d.Path, Message: d.Path + ": " + d.Description, Remedy: d.Remedy, Cause: d.Cause()})
			}
		}
		return nil
	}}
}

// onEffects makes the hooks of a rule on what happens to existing composites.
func onEffects(judge func(*check.Pass, *review.Effects)) check.Hooks {
	return check.Hooks{Enabled: hasBase, Acknowledgeable: true, Module: func(p *check.Pass) error {
		if p.Review != nil {
			judge(p, p.Review.Objects())
		}
		return nil
	}}
}

// onUpdate makes the hooks of a rule on what happens under each resource key.
func onUpdate(judge func(*check.Pass, *review.Update)) check.Hooks {
	return onEffects(func(p *check.Pass, effects *review.Effects) {
		checkUpdates(p, effects.Updates, judge)
	})
}

func checkUpdates(p *check.Pass, updates []*review.Update, judge func(*check.Pass, *review.Update)) {
	for _, u := range updates {
		judge(p, u)
		for _, inner := range u.Nested {
			onXR := p.Rewriting(func(f lint.Finding) lint.Finding { return throughXR(u, inner, f) })
			checkUpdates(onXR, []*review.Update{inner}, judge)
		}
	}
}

// throughXR moves a finding on what a composed XR composes to the field of that XR which causes it.
func throughXR(outer, inner *review.Update, f lint.Finding) lint.Finding {
	path := outer.Blame(inner, f.Path)
	moved := finding.About(outer.New, path, "%s changes, and in that XR: %s", path, inner.After.Module.Secrets.Scrub(f.Message))
	moved.Severity = f.Severity
	moved.Cause = "nested"
	moved.Related = append([]lint.Related{{Place: f.Place, Message: "the XR's API composes it here"}}, f.Related...)
	return shownBy(outer.After, moved)
}

// reportOnce reports what the change causes, unless the line has an error for it already. That one then counts as new.
func reportOnce(p *check.Pass, f lint.Finding) {
	if p.CausedOn(f.Place) {
		p.MarkIntroduced(f.Place)
		return
	}
	p.Report(f)
}

// shownBy says which composite shows a finding.
func shownBy(r *simulate.Render, f lint.Finding) lint.Finding {
	f.Fixture = r.Fixture
	if r.Generated {
		spec, _ := json.Marshal(r.Input.Spec) // the API server has taken it
		f.Spec = string(spec)
	}
	return f
}
