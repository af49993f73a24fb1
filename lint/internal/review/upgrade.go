package review

import (
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// upgrade hands one XR from the base to the head. It returns nil if that shows nothing.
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
		in.Environment = fixture.Input.Environment
		in.Observed = fixture.Input.Observed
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
	effects.hasFullRender = !mayComposeMore(before) && len(before.Result.Held) == 0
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
	for _, r := range fixtureRenders(c.head) {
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
