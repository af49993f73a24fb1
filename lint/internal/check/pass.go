package check

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/review"
)

// Pass is one rule at work on one module.
type Pass struct {
	*simulate.Module
	// Summary is the module's entry in the report. Only Files, API and Module hooks may change it.
	Summary *lint.ModuleReport
	// Review is nil without a base. Only Files, API and Module hooks have it.
	Review *review.Review

	rule     *Rule
	rules    []*Rule
	render   *simulate.Render
	findings *[]lint.Finding
	broken   *atomic.Pointer[error]
}

// Report records a finding. What it leaves empty is taken from the rule and the render.
// Its files are absolute.
func (p *Pass) Report(f lint.Finding) {
	if f.Rule == "" {
		f.Rule = p.rule.ID
	}
	if f.Rule == p.rule.ID {
		f.Severity, f.Remedy = cmp.Or(f.Severity, p.rule.Severity), cmp.Or(f.Remedy, p.rule.Remedy)
	}
	if p.render != nil {
		f.Fixture = cmp.Or(f.Fixture, p.render.Fixture)
	}
	if f.Place.IsZero() {
		f.Place = p.Top()
	}
	if p.Review != nil && p.rule.Hooks.Acknowledgeable {
		f = acknowledged(f, p.Review.Acknowledged)
	}
	f.Module = p.Name
	*p.findings = append(*p.findings, f)
}

// Reportf records a finding that is only a message at a place.
func (p *Pass) Reportf(at lint.Place, format string, args ...any) {
	p.Report(lint.Finding{Place: at, Message: fmt.Sprintf(format, args...)})
}

// About returns a finding on a field of an object, for the rule to complete and report.
// One line that many objects or inputs fail on is one cause.
func About(o *simulate.Object, path fieldpath.Path, format string, args ...any) lint.Finding {
	return lint.Finding{
		Place: o.Place(path), Resource: o.Key, Path: path.String(), Fixture: o.Render.Fixture,
		Message: o.String() + ": " + fmt.Sprintf(format, args...),
		Cause:   format, Sensitive: secrets.Covers(o.Body, path),
	}
}

// Findings returns what the rules before this one found in the module.
func (p *Pass) Findings() []lint.Finding { return slices.Clip(*p.findings) }

// Judge runs every rule's Failure, Render and Object hooks on a render, and returns their
// findings without recording them. It is safe for concurrent use.
func (p *Pass) Judge(r *simulate.Render) []lint.Finding {
	var findings []lint.Finding
	for _, rule := range p.rules {
		(&Pass{Module: p.Module, rule: rule, render: r, findings: &findings, broken: p.broken}).judge()
	}
	return findings
}

func (p *Pass) judge() {
	defer p.survive()
	r, hooks := p.render, p.rule.Hooks
	switch {
	case r.Err != nil && hooks.Failure != nil:
		hooks.Failure(p, r)
	case r.Err == nil && hooks.Render != nil:
		hooks.Render(p, r)
	}
	if hooks.Object != nil {
		for _, o := range r.Objects() {
			hooks.Object(p, o)
		}
	}
}

// survive keeps a rule that panics from costing the findings of the others. Only the rule is
// named: the panic's value may quote a secret.
func (p *Pass) survive() {
	if recover() != nil {
		err := fmt.Errorf("the rule %s broke on %s, so its check is missing; this is a fault in cuegate", p.rule.ID, p.Name)
		p.broken.CompareAndSwap(nil, &err)
	}
}

// run runs the rules on the module, stage by stage.
func (p *Pass) run() (errs []error) {
	p.broken = new(atomic.Pointer[error])
	defer func() {
		if err := p.broken.Load(); err != nil {
			errs = append(errs, *err)
		}
	}()
	call := func(pass *Pass, hook func(*Pass) error) error {
		defer pass.survive()
		return hook(pass)
	}
	each := func(hook func(Hooks) func(*Pass) error) {
		for _, rule := range p.rules {
			pass := *p
			pass.rule = rule
			if run := hook(rule.Hooks); run != nil && p.Run.Ctx.Err() == nil {
				if err := call(&pass, run); err != nil {
					errs = append(errs, err)
				}
			}
		}
	}
	each(func(h Hooks) func(*Pass) error { return h.Files })
	if p.XRD != nil {
		each(func(h Hooks) func(*Pass) error { return h.API })
	}
	if p.CUE == nil {
		return errs
	}
	renders := p.Renders()
	found := make([][]lint.Finding, len(renders))
	p.Run.Parallel(len(renders), func(i int) { found[i] = p.Judge(renders[i]) })
	*p.findings = append(*p.findings, slices.Concat(found...)...)
	each(func(h Hooks) func(*Pass) error { return h.Module })
	return errs
}
