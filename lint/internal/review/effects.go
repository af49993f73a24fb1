package review

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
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
	// BaseUnknown is set where the base may compose more than was compared, and the head has no gap that says so.
	BaseUnknown bool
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
			all.BaseUnknown = all.BaseUnknown || one.BaseUnknown
			all.Updates = append(all.Updates, one.Updates...)
			all.Failures = append(all.Failures, one.Failures...)
			all.SearchFailures = append(all.SearchFailures, one.SearchFailures...)
			all.Rejections = append(all.Rejections, one.Rejections...)
		}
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
	baseUnknown := mayComposeMore(before) && !mayComposeMore(after)
	gated, gatedKeys := c.gatedUpdates(first, before, after)
	if reflect.DeepEqual(before.Result.Resources, after.Result.Resources) && reflect.DeepEqual(before.Result.Held, after.Result.Held) {
		return &Effects{Updates: gated, BaseUnknown: baseUnknown}
	}
	later := c.later(first, after, fixture)
	gap := addedGap(before, after)
	hasMoreGaps := len(after.Result.Gaps) > len(before.Result.Gaps)
	isKept := func(key string) bool {
		// A template that still has the key may only lack a value that is not known offline.
		isWritten := gap != nil && hasMoreGaps && slices.Contains(c.head.Renderer.Reading().ResourceKeys(), key)
		return isWritten || c.declaresStep(before.Result.ComposedBy[key]) || later(key)
	}
	found := slices.DeleteFunc(updates(before, after), func(u *Update) bool {
		// An object that the base gates, and the head renders at once, is not new.
		wasGated := u.Old == nil && slices.Contains(gatedKeys, u.New.Key)
		return wasGated || u.New == nil && u.Successor == nil && isKept(u.Old.Key)
	})
	for _, u := range found {
		if u.New == nil && u.Successor == nil {
			u.Gap = gap
		}
	}
	return &Effects{Updates: append(found, gated...), BaseUnknown: baseUnknown}
}

func mayComposeMore(r *simulate.Render) bool { return r.Result.IsUnknown(fieldpath.New("resources")) }

// addedGap returns a gap that only the head has, if the head may compose more than it shows.
func addedGap(before, after *simulate.Render) *renderer.Gap {
	if !mayComposeMore(after) {
		return nil
	}
	for _, gap := range slices.Backward(after.Result.Gaps) {
		isSame := func(old renderer.Gap) bool { return old.Step == gap.Step && old.Message == gap.Message }
		if !slices.ContainsFunc(before.Result.Gaps, isSame) {
			return &gap
		}
	}
	return nil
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

// later returns a test of whether the head still renders a key for this composite once what it
// waits for is there: when all is healthy, in the state that one of its fixtures observes, or with what it requires.
func (c *comparison) later(first, after, fixture *simulate.Render) func(key string) bool {
	in, cluster := after.Input, after.Cluster
	in.Required = nil
	if fixture != nil {
		in.Environment, cluster = fixture.Input.Environment, fixture.Cluster
	}
	var states []map[string]renderer.Object
	if !reflect.DeepEqual([]any{in.Environment, cluster}, []any{after.Input.Environment, after.Cluster}) {
		states = append(states, in.Observed)
	}
	if mayWait(after) {
		states = append(states, c.healthyState(first))
	}
	for _, r := range settled(c.head) {
		state := map[string]renderer.Object{}
		maps.Copy(state, in.Observed)
		maps.Copy(state, r.Input.Observed)
		if len(r.Input.Observed) > 0 && len(states) < maxStates && !slices.ContainsFunc(states, func(s map[string]renderer.Object) bool { return reflect.DeepEqual(s, state) }) {
			states = append(states, state)
		}
	}
	renders := make([]*simulate.Render, len(states))
	return func(key string) bool {
		for i, state := range states {
			in.Observed = state
			if renders[i] == nil {
				renders[i] = c.head.Reconcile(after.Origin, in, cluster)
			}
			if renders[i].Object(key) != nil {
				return true
			}
		}
		return false
	}
}

// maxStates keeps the renders for one dropped key from growing with the number of fixtures.
const maxStates = 8
