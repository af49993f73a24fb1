package review

import (
	"reflect"
	"slices"
	"sync"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/lint"
)

// Effects is what the head does to the composites that the base made, and to their objects.
type Effects struct {
	// Updates has an entry for each composite and each object of it that differs, fixtures first.
	Updates []*Update
	// Failures are the head's renders of composites that the base rendered, and that it admits.
	Failures []*simulate.Render
	// SearchFailures are the same for generated XRs, where the fault is one that the search reports.
	SearchFailures []*simulate.Render
	// Rejections are composites that the head's CRD refuses, though no difference in it says so.
	Rejections []Rejection
	// Ported holds what else a head of another format than the base does differently.
	Ported []lint.Finding
	// Skipped says why no composite was compared.
	Skipped string
	// UnknownSteps are the base's steps that may compose more than was compared, where no finding on the head says so.
	UnknownSteps []string
	// Unreached lists the base's objects that the head still writes, and could not render.
	Unreached []*Update
	// Vanished lists the keys that the base writes and the head does not, of which no render has an object.
	// Uncompared lists such keys where the head may still compute them.
	Vanished, Uncompared []string

	// baseKeys lists the keys of the base's objects that were compared.
	baseKeys []string
}

func (e *Effects) add(more *Effects) {
	e.Updates = append(e.Updates, more.Updates...)
	e.Failures = append(e.Failures, more.Failures...)
	e.SearchFailures = append(e.SearchFailures, more.SearchFailures...)
	e.Rejections = append(e.Rejections, more.Rejections...)
	e.UnknownSteps = append(e.UnknownSteps, more.UnknownSteps...)
	e.Unreached = append(e.Unreached, more.Unreached...)
	e.baseKeys = append(e.baseKeys, more.baseKeys...)
}

// Rejection is the head's refusal of a composite, of which Before is the base's render.
type Rejection struct {
	inputs.Refusal
	Before *simulate.Render
}

func allCreated(m *simulate.Module) *Effects {
	effects := &Effects{}
	if m.Renderer == nil {
		return effects
	}
	for _, r := range settled(m) {
		for _, o := range r.Objects() {
			effects.Updates = append(effects.Updates, &Update{New: o})
		}
	}
	return effects
}

type comparison struct {
	old, head *simulate.Module
	apiBreaks bool
	// hints returns those of both sides.
	hints func() *renderer.Hints
}

func compare(old, head *simulate.Module, apiBreaks bool) *Effects {
	switch {
	case old.Gate() == nil || head.Gate() == nil:
		return &Effects{Skipped: "no valid CRD can be derived from the XRD"}
	case old.XRD.API.Scope != head.XRD.API.Scope:
		return &Effects{Skipped: "no XR of the old scope can be one of the new"}
	}
	c := &comparison{old: old, head: head, apiBreaks: apiBreaks}
	c.hints = sync.OnceValue(func() *renderer.Hints { return old.Renderer.Reading().Hints(head.Renderer) })
	composites := c.composites()
	each := make([]*Effects, len(composites))
	head.Run.Parallel(len(composites), func(i int) { each[i] = c.upgrade(composites[i]) })
	all := &Effects{Skipped: "no fixture or generated XR is valid both before and after the change"}
	for _, one := range each {
		if one != nil {
			all.Skipped = ""
			all.add(one)
		}
	}
	all.UnknownSteps = slices.Compact(slices.Sorted(slices.Values(all.UnknownSteps)))
	// A render that fails hides what it would drop, and is reported itself.
	if len(all.Failures)+len(all.SearchFailures)+len(all.Rejections) == 0 {
		c.addVanished(all)
	}
	return all
}

// upgrade hands one composite from the base to the head. It returns nil if that shows nothing.
func (c *comparison) upgrade(one composite) *Effects {
	before := one.before
	if before == nil {
		before = c.old.Reconcile(one.origin, one.input, one.cluster)
	}
	if before.Err != nil {
		return nil
	}
	in := one.input
	fixture := c.namesake(one.origin)
	spec, refusals := admit(c.head, in)
	if len(refusals) > 0 && !c.apiBreaks {
		return &Effects{Rejections: []Rejection{{refusals[0], before}}}
	}
	switch {
	case len(refusals) == 0:
	case one.origin.Generated: // it holds a default of a field that is gone
		spec, refusals = admit(c.head, c.migrated(in, refusals, renderer.Input{}))
	case fixture != nil:
		spec, refusals = admit(c.head, c.migrated(in, refusals, fixture.Input))
	}
	in.Spec = spec
	if len(refusals) > 0 {
		return nil
	}

	origin := one.origin
	origin.File = ""
	if fixture != nil {
		origin.File = fixture.File
	}
	first := before
	before, after := c.renderBoth(before, origin, in)
	if after.Err != nil && fixture != nil {
		// The head may need more of its surroundings than the base's fixture gave.
		in.Environment, in.Observed = fixture.Input.Environment, fixture.Input.Observed
		in.Context = fixture.Input.Context
		in.Connections = fixture.Input.Connections
		after = c.head.Reconcile(origin, in, fixture.Cluster)
	}
	if after.Err != nil && after.Err.Problems[0].Code == renderer.Runaway {
		return nil
	}
	if after.Err != nil {
		// A plain fault on a generated input is the search's to report.
		if origin.Generated && after.Err.Stage != renderer.StageInput && !after.Err.Problems[0].Deliberate {
			return &Effects{SearchFailures: []*simulate.Render{after}}
		}
		return &Effects{Failures: []*simulate.Render{after}}
	}
	effects := &Effects{UnknownSteps: c.unknownSteps(before, after), baseKeys: keysOf(before)}
	gatedKeys := c.addGated(effects, first, before, after)
	effects.baseKeys = append(effects.baseKeys, gatedKeys...)
	if reflect.DeepEqual(before.Result.Resources, after.Result.Resources) && reflect.DeepEqual(before.Result.Held, after.Result.Held) {
		return effects
	}
	comesLater := c.later(first, after, fixture)
	gated := effects.Updates
	effects.Updates = nil
	for _, u := range Updates(before, after) {
		// An object that the base gates, and the head renders at once, is not new.
		wasGated := u.Old == nil && slices.Contains(gatedKeys, u.New.Key)
		if !wasGated && (!u.drops() || !comesLater(u.Old.Key)) {
			c.record(effects, u)
		}
	}
	effects.Updates = append(effects.Updates, gated...)
	return effects
}

// namesake returns the head's render of the fixture that an input came from, or nil.
func (c *comparison) namesake(origin simulate.Origin) (found *simulate.Render) {
	for _, r := range settled(c.head) {
		if r.Fixture == origin.Fixture && (found == nil || found.Step != origin.Step) {
			found = r
		}
	}
	return found
}

// renderBoth renders the head's input as it is when the change arrives: with the base's objects
// observed, since a module may keep a value that it finds there. It returns the base's render to match.
func (c *comparison) renderBoth(before *simulate.Render, origin simulate.Origin, in renderer.Input) (was, is *simulate.Render) {
	if c.old.Renderer.Observes() || c.head.Renderer.Observes() {
		oldInput, newInput := before.Input, in
		oldInput.Observed = running(before)
		newInput.Observed = oldInput.Observed
		was = before
		if c.old.Renderer.Observes() {
			was = c.old.Reconcile(before.Origin, oldInput, before.Cluster)
		}
		// A module that cannot take an object with no status is the search's to report.
		is = c.head.Reconcile(origin, newInput, before.Cluster)
		if was.Err == nil && is.Err == nil {
			return was, is
		}
	}
	return before, c.head.Reconcile(origin, in, before.Cluster)
}
