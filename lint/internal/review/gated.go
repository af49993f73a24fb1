package review

import (
	"maps"
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/invent"
)

// An object that waits for another's status is in no first render, and often in no fixture's. It
// exists in the cluster all the same, so it is reviewed in a made-up state in which all is healthy.

// mayWait reports whether an API may render more for an XR once its objects are healthy.
func mayWait(r *simulate.Render) bool {
	isMissing := func(key string) bool {
		_, isRendered := r.Result.Resources[key]
		return !isRendered
	}
	api := r.Module.Renderer
	return api.Observes() && slices.ContainsFunc(api.Reading().ResourceKeys(), isMissing)
}

// statuses makes up what both sides read.
func (c *comparison) statuses() *invent.Statuses {
	return invent.New(c.old, c.hints(), c.head.Renderer)
}

// addGated records what happens to the objects that the base adds later to the render first, and
// that before lacks. It returns their keys. after is the head's render of the same XR.
func (c *comparison) addGated(effects *Effects, first, before, after *simulate.Render) []string {
	if !mayWait(before) {
		return nil
	}
	statuses := c.statuses()
	was, _ := statuses.Mature(first)
	keys := slices.DeleteFunc(keysOf(was), func(key string) bool { return before.Object(key) != nil })
	if len(keys) == 0 {
		return nil
	}
	in := after.Input
	in.Required = nil
	in.Observed = was.Input.Observed
	in.Status = was.Input.Status
	is := c.head.Reconcile(after.Origin, in, after.Cluster)
	if is.Err != nil {
		return nil
	}
	for _, u := range Updates(was, is) {
		isGated := u.Old == nil && after.Object(u.New.Key) == nil || u.Old != nil && slices.Contains(keys, u.Old.Key)
		if isGated && !differsByGuess(u, statuses) {
			c.record(effects, u)
		}
	}
	return keys
}

// differsByGuess reports whether a made-up value is on one side of a difference. The real one may be the same on both.
func differsByGuess(u *Update, statuses *invent.Statuses) bool {
	if u.Old == nil || u.New == nil {
		return false
	}
	return slices.ContainsFunc(fieldpath.Diff(u.Old.Body, u.New.Body), func(d fieldpath.Difference) bool {
		_, wasSwitch := d.Old.(bool)
		return !wasSwitch && d.Old != nil && d.New != nil && (statuses.IsGuess(d.Old) || statuses.IsGuess(d.New))
	})
}

// healthyState returns all of a render's objects as they are observed when all is well.
func (c *comparison) healthyState(r *simulate.Render) map[string]renderer.Object {
	statuses := c.statuses()
	state := map[string]renderer.Object{}
	for _, o := range r.Objects() {
		state[o.Key] = fieldpath.Merge(statuses.Healthy(o, invent.Created(o)), r.Input.Observed[o.Key])
	}
	return state
}

// later returns a test of whether the head still renders a key for this XR once what it
// waits for is there: when all is healthy, in the state that one of its fixtures observes, or with what it requires.
func (c *comparison) later(first, after, fixture *simulate.Render) func(key string) bool {
	in := after.Input
	cluster := after.Cluster
	in.Required = nil
	if fixture != nil {
		in.Environment = fixture.Input.Environment
		cluster = fixture.Cluster
	}
	var states []map[string]renderer.Object
	if !reflect.DeepEqual([]any{in.Environment, cluster}, []any{after.Input.Environment, after.Cluster}) {
		states = append(states, in.Observed)
	}
	if mayWait(after) {
		states = append(states, c.healthyState(first))
	}
	for _, r := range fixtureRenders(c.head) {
		state := map[string]renderer.Object{}
		maps.Copy(state, in.Observed)
		maps.Copy(state, r.Input.Observed)
		isKnown := slices.ContainsFunc(states, func(known map[string]renderer.Object) bool { return reflect.DeepEqual(known, state) })
		if len(r.Input.Observed) > 0 && len(states) < maxStates && !isKnown {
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
