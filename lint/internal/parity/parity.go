// Package parity finds what two implementations of one API do differently. They may be of any format.
//
// Both are given the same XRs: those of their fixtures, and generated ones. Each XR is rendered as a
// new one, with each side's own defaults. Then it lives under the old side, and at each moment of
// that life the new side is given what the old one has stored and created. Each difference is kept
// once, and its spec is shrunk until nothing more can be left out.
package parity

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// Result is what a comparison found.
type Result struct {
	// Differences has one entry for each cause.
	Differences []*Difference
	// Specs and Reconciles count what the old side rendered, and the new one was given.
	Specs, Reconciles int
	// Gaps say what one side cannot render offline. That part was not compared.
	Gaps []renderer.Gap
	// Blind is set where the gaps hide which resources a side composes, for every XR.
	Blind bool
}

type comparison struct {
	old, updated *simulate.Module
	// shrunk holds the outcomes of the trials that shrinking has made.
	shrunk memo.Map[string, *outcome]
	// shrinksLeft counts down the reconciles that shrinking may make.
	shrinksLeft int
}

// Compare runs two modules that have a gate and a renderer. The new one's settings say how many XRs are generated.
func Compare(old, updated *simulate.Module) *Result {
	c := &comparison{old: old, updated: updated, shrinksLeft: shrinkBudget}
	trials := c.trials()
	outcomes := make([]*outcome, len(trials))
	updated.Run.Parallel(len(trials), func(i int) { outcomes[i] = c.run(trials[i]) })

	result := &Result{Blind: true, Gaps: slices.Concat(declaredGaps(old), declaredGaps(updated))}
	best := map[identity]*Difference{}
	for _, o := range outcomes {
		if o == nil || o.reconciles == 0 {
			continue
		}
		result.Specs++
		result.Reconciles += o.reconciles
		result.Blind = result.Blind && o.blind
		for _, gap := range o.gaps {
			if !slices.ContainsFunc(result.Gaps, func(known renderer.Gap) bool { return known.Place == gap.Place }) {
				result.Gaps = append(result.Gaps, gap)
			}
		}
		for id, d := range o.found {
			if best[id] == nil || byEvidence(d, best[id]) < 0 {
				best[id] = d
			}
		}
	}
	for _, d := range oneForEachCause(slices.Collect(maps.Values(best))) {
		result.Differences = append(result.Differences, c.shrink(d))
	}
	return result
}

// byEvidence puts first the sighting that concerns a live object, and then that with the smaller spec.
func byEvidence(a, b *Difference) int {
	if a.Live != b.Live && a.Live {
		return -1
	} else if a.Live != b.Live {
		return 1
	}
	return fieldpath.Count(a.trial.input.Spec) - fieldpath.Count(b.trial.input.Spec)
}

// oneForEachCause drops the differences that the same two lines make again, as a loop does under other keys.
func oneForEachCause(all []*Difference) []*Difference {
	slices.SortFunc(all, func(a, b *Difference) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), byEvidence(a, b), cmp.Compare(a.Key, b.Key), fieldpath.Compare(a.Path, b.Path))
	})
	var kept []*Difference
	seen := map[[2]string]Kind{}
	for _, d := range all {
		was, is := d.Places()
		lines := [2]string{was.String(), is.String()}
		if kind, repeated := seen[lines]; !repeated || kind != d.Kind {
			kept = append(kept, d)
		}
		seen[lines] = d.Kind
	}
	return kept
}
