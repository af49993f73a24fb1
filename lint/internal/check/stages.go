package check

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/kube/policy"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/ignore"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/parity"
	"github.com/cuegate/cuegate/lint/internal/review"
)

// stages takes one API through the check, in this order: its files, its XRD, its fixtures' renders,
// the search for other inputs, and the rules on all that was seen.
type stages struct {
	module *simulate.Module
	review *review.Review
	// rules are those that apply to the module.
	rules []*Rule
	// layers has, by rule ID, the configurations that each of them runs under.
	layers     map[string][]*config.Config
	admissions memo.Map[*config.Config, *policy.Admission]
	comments   memo.Map[string, ignore.Comments]
	// distrusted, if set, returns those of a file's ignore comments that are not in force.
	distrusted func(file string, comments ignore.Comments) ignore.Comments

	result *result
	// unsettled are the findings before ignore comments and the configuration apply.
	unsettled []lint.Finding
	// broken is the first panic of a rule.
	broken atomic.Pointer[error]
}

func newStages(m *simulate.Module, set Set, changes *review.Review, into *result) *stages {
	s := &stages{module: m, review: changes, result: into, layers: map[string][]*config.Config{}}
	for _, rule := range set.rules {
		if rule.Hooks.Testing || !m.Run.Options.FixturesOnly {
			s.enable(rule)
		}
	}
	return s
}

func (s *stages) pass(rule *Rule, findings *[]lint.Finding) *Pass {
	m := s.module
	return &Pass{
		API: m.API, Simulation: m, Ctx: m.Run.Ctx, Options: &m.Run.Options, Config: m.Config, Review: s.review,
		stages: s, rule: rule, findings: findings,
	}
}

func (s *stages) run() {
	defer func() {
		if err := s.broken.Load(); err != nil {
			s.result.fail(*err)
		}
	}()
	s.call(func(h Hooks) func(*Pass) error { return h.Files })
	if s.module.XRD != nil {
		s.call(func(h Hooks) func(*Pass) error { return h.API })
	}
	if s.module.Renderer == nil {
		return
	}
	s.checkFixtures()
	passedOn := s.search()
	s.playStories(passedOn)
	s.call(func(h Hooks) func(*Pass) error { return h.Module })
}

// call runs one hook of each rule that has it.
func (s *stages) call(pick func(Hooks) func(*Pass) error) {
	for _, rule := range s.rules {
		hook := pick(rule.Hooks)
		if hook == nil || s.module.Run.Ctx.Err() != nil {
			continue
		}
		for _, p := range s.passes(rule, &s.result.findings) {
			s.survive(rule, func() { s.result.fail(hook(p)) })
		}
	}
}

func (s *stages) checkFixtures() {
	renders := s.module.Renders()
	found := make([][]lint.Finding, len(renders))
	s.module.Run.Parallel(len(renders), func(i int) { found[i] = s.checkRender(renders[i]) })
	s.result.findings = append(s.result.findings, slices.Concat(found...)...)
}

// checkRender runs every rule's Failure, Render and Object hooks on a render, and returns their
// findings without recording them. It is safe for concurrent use.
func (s *stages) checkRender(r *simulate.Render) []lint.Finding {
	if r.Err != nil && r.Err.Problems[0].Code == renderer.Runaway {
		return nil
	}
	var findings []lint.Finding
	for _, rule := range s.rules {
		hooks := rule.Hooks
		if hooks.Failure == nil && hooks.Render == nil && hooks.Object == nil {
			continue
		}
		for _, p := range s.passes(rule, &findings) {
			p.render = r
			s.survive(rule, func() { runOnRender(p, hooks, r) })
		}
	}
	return findings
}

func runOnRender(p *Pass, hooks Hooks, r *simulate.Render) {
	if r.Err != nil && hooks.Failure != nil {
		hooks.Failure(p, r)
	}
	if r.Err == nil && hooks.Render != nil {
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
func (s *stages) survive(rule *Rule, work func()) {
	defer func() {
		if recover() != nil {
			err := fmt.Errorf("the rule %s broke on %s, so its check is missing; this is a bug in cuegate", rule.ID, s.module.Name)
			s.broken.CompareAndSwap(nil, &err)
		}
	}()
	work()
}

func (c *checker) review(m *simulate.Module) *review.Review {
	if c.base == nil {
		return nil
	}
	return c.base.Review(m, parity.Review)
}
