package review

import (
	"slices"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// A key that the head's render lacks counts as deleted, unless the head shows that it keeps it.
// That a step could not be run shows nothing.

// record adds an update to the effects.
func (c *comparison) record(effects *Effects, u *Update) {
	if !u.drops() {
		effects.Updates = append(effects.Updates, u)
		return
	}
	before := u.Old.Render
	if c.declaresStep(before.Result.ComposedBy[u.Old.Key]) {
		return
	}
	u.Gap = addedGap(u.Old.Key, before, u.After)
	if c.isUnreached(u.Old.Key, u.After) {
		effects.Unreached = append(effects.Unreached, u)
		return
	}
	effects.Updates = append(effects.Updates, u)
}

// declaresStep reports whether the head's #Pipeline keeps a step of the base. Those steps are not run,
// so what the step composed is missing from the head's render, and is not deleted.
func (c *comparison) declaresStep(name string) bool {
	pipeline := c.head.Renderer.Declarations().Pipeline
	return slices.ContainsFunc(slices.Concat(pipeline.Before, pipeline.After), func(s contract.Step) bool { return s.Step == name })
}

// isUnreached reports whether a step of the head stopped short of a key, which it writes under no new condition.
func (c *comparison) isUnreached(key string, after *simulate.Render) bool {
	old := c.old.Renderer.Reading()
	if !slices.Contains(after.Result.Unreached, key) && !slices.Contains(old.ResourceKeys(), key) {
		key = renderer.Any // the base computes it
	}
	was, _ := old.KeyConditions(key)
	is, _ := c.head.Renderer.Reading().KeyConditions(key)
	return slices.Contains(after.Result.Unreached, key) && containsAll(was, is)
}

func mayComposeMore(r *simulate.Render) bool { return r.Result.IsUnknown(fieldpath.New("resources")) }

// addedGap returns a gap that only the head has, if the head may compose a key that it does not show.
func addedGap(key string, before, after *simulate.Render) *renderer.Gap {
	if !after.Result.IsUnknown(fieldpath.New("resources", key, "object")) {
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

// unknownSteps returns the steps that leave a gap in the base's resources. A whole check reports the head's own gaps.
func (c *comparison) unknownSteps(before, after *simulate.Render) []string {
	if !mayComposeMore(before) {
		return nil
	}
	var steps []string
	for _, gap := range before.Result.Gaps {
		remains := slices.ContainsFunc(after.Result.Gaps, func(other renderer.Gap) bool { return other.Step == gap.Step })
		if !remains || !mayComposeMore(after) || c.head.Run.Options.ChangesOnly {
			steps = append(steps, gap.Step)
		}
	}
	return steps
}

// locateDrops sets StillAt. The keys that one line of the base makes get one place, since they have one cause.
func locateDrops(updates []*Update) {
	drops := slices.DeleteFunc(slices.Clone(updates), func(u *Update) bool { return !u.drops() })
	places := map[source.Place]source.Place{}
	for _, u := range drops {
		if was := u.Old.KeyPlace(); places[was].IsZero() {
			places[was] = stillRendered(u)
		}
	}
	for _, u := range drops {
		u.StillAt = places[u.Old.KeyPlace()]
	}
}

// stillRendered returns where the head renders a dropped key for some other input, or others of the same loop.
func stillRendered(u *Update) source.Place {
	seen := u.After.Module.Seen()
	if i := slices.IndexFunc(seen, func(o *simulate.Object) bool { return o.Key == u.Old.Key }); i >= 0 {
		return seen[i].KeyPlace()
	}
	for _, sibling := range u.Old.Render.Objects() {
		kept := u.After.Object(sibling.Key)
		if kept != nil && sibling.KeyPlace() == u.Old.KeyPlace() {
			return kept.KeyPlace()
		}
	}
	return source.Place{}
}

func keysOf(r *simulate.Render) []string {
	var keys []string
	for _, o := range r.Objects() {
		keys = append(keys, o.Key)
	}
	return keys
}
