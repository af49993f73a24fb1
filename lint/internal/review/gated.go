package review

import (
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

// gatedUpdates returns what happens to the objects that the base adds later to the render first,
// and that before lacks, and the keys of all these. after is the head's render of the same XR.
func (c *comparison) gatedUpdates(first, before, after *simulate.Render) (found []*Update, keys []string) {
	if !mayWait(before) {
		return nil, nil
	}
	statuses := c.statuses()
	was, _ := statuses.Mature(first)
	for _, o := range was.Objects() {
		if before.Object(o.Key) == nil {
			keys = append(keys, o.Key)
		}
	}
	if len(keys) == 0 {
		return nil, nil
	}
	in := after.Input
	in.Required = nil
	in.Observed = was.Input.Observed
	in.Status = was.Input.Status
	is := c.head.Reconcile(after.Origin, in, after.Cluster)
	if is.Err != nil || is.Result.IsUnknown(fieldpath.New("resources")) {
		return nil, nil
	}
	for _, u := range updates(was, is) {
		isGated := u.Old == nil && after.Object(u.New.Key) == nil || u.Old != nil && slices.Contains(keys, u.Old.Key)
		movesToStep := u.New == nil && c.declaresStep(was.Result.ComposedBy[u.Old.Key])
		if isGated && !movesToStep && !differsByGuess(u, statuses) {
			found = append(found, u)
		}
	}
	return found, keys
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
