package review

import (
	"slices"
	"sync"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/lint"
)

// Effects is what the head does to the XRs that the base made, and to their objects.
type Effects struct {
	// Updates has an entry for each XR and each object of it that differs, fixtures first.
	Updates []*Update
	// Failures are the head's renders of XRs that the base rendered, and that it admits.
	Failures []*simulate.Render
	// SearchFailures are the same for generated XRs, where the fault is one that the search reports.
	SearchFailures []*simulate.Render
	// Rejections are XRs that the head's CRD refuses, though no difference in it says so.
	Rejections []Rejection
	// Ported holds what else a head of another format than the base does differently.
	Ported []lint.Finding
	// Skipped says why no XR was compared.
	Skipped string
	// UnknownSteps are the base's steps that may compose more than was compared, where no finding on the head says so.
	UnknownSteps []string
	// Unreached lists the base's objects that the head still writes, and could not render.
	Unreached []*Update
	// Vanished lists the keys that the base writes and the head does not, of which no render has an object.
	// Uncompared lists such keys where the head may still compute them or writes them under another condition, or that look like dead code.
	Vanished, Uncompared []string

	// baseKeys lists the keys of the base's objects that were compared.
	baseKeys []string
	// hasFullRender is set once a render of the base has shown all that it composes for an XR.
	hasFullRender bool
}

func (e *Effects) add(more *Effects) {
	e.Updates = append(e.Updates, more.Updates...)
	e.Failures = append(e.Failures, more.Failures...)
	e.SearchFailures = append(e.SearchFailures, more.SearchFailures...)
	e.Rejections = append(e.Rejections, more.Rejections...)
	e.UnknownSteps = append(e.UnknownSteps, more.UnknownSteps...)
	e.Unreached = append(e.Unreached, more.Unreached...)
	e.baseKeys = append(e.baseKeys, more.baseKeys...)
	e.hasFullRender = e.hasFullRender || more.hasFullRender
}

// Rejection is the head's refusal of an XR, of which Before is the base's render.
type Rejection struct {
	inputs.Refusal
	Before *simulate.Render
}

func allCreated(m *simulate.Module) *Effects {
	effects := &Effects{}
	if m.Renderer == nil {
		return effects
	}
	for _, r := range fixtureRenders(m) {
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
	all := &Effects{Skipped: "no fixture or generated XR is valid both before and after the change"}
	composites := c.composites()
	each := c.upgradeAll(all, composites)
	c.upgradeAll(all, slices.Concat(c.varied(composites, each), c.labelled(), c.outdated()))
	all.UnknownSteps = slices.Compact(slices.Sorted(slices.Values(all.UnknownSteps)))
	// A render that fails hides what it would drop, and is an error itself.
	if len(all.Failures)+len(all.Rejections) == 0 {
		c.addUnseen(all)
	}
	locateDrops(all.Updates)
	return all
}

// upgradeAll adds the effects on some XRs to all, and returns those on each.
func (c *comparison) upgradeAll(all *Effects, composites []composite) []*Effects {
	each := make([]*Effects, len(composites))
	c.head.Run.Parallel(len(composites), func(i int) { each[i] = c.upgrade(composites[i]) })
	for i, one := range each {
		switch {
		case one == nil:
		case composites[i].isOutdated:
			kept := func(u *Update) bool { return u.New != nil }
			all.add(&Effects{Updates: slices.DeleteFunc(one.Updates, kept), baseKeys: one.baseKeys})
		default:
			all.Skipped = ""
			all.add(one)
		}
	}
	return each
}
