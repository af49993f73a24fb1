package search

import (
	"slices"

	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// In a wide schema, packed rows seldom enter a branch that is behind several tests. Such a branch is
// entered on purpose: once with the optional fields left out, and once in the richest spec.

// enoughEntries is how many sound rows must have entered a branch for it to need no more.
const enoughEntries = 3

// tryGuards renders rows that enter the branches which few have entered, until the limit is reached.
func (s *searcher) tryGuards(limit int) {
	rich := s.seen.richest()
	if len(rich) == 0 {
		return
	}
	seldom := slices.DeleteFunc(s.space.Guards(), func(g specgen.Guard) bool { return s.entries(g) >= enoughEntries })
	for _, start := range []specgen.Row{s.space.Base(), rich[0].row} {
		waiting := seldom
		for len(waiting) > 0 && s.within(limit) {
			row, entered, left := s.enterMany(start, waiting)
			if len(entered) == 0 {
				break
			}
			s.plan.Cover(row)
			t := s.try(input{row: row})
			s.learn(t)
			waiting = left
			// What spoilt the row may have hidden the others, and is avoided from now on.
			if len(entered) > 1 && s.plan.Avoids(row) {
				waiting = slices.Concat(left, entered)
			}
		}
	}
}

func (s *searcher) entries(g specgen.Guard) int {
	count := 0
	for _, sound := range s.seen.rich {
		if g.Holds(sound.trial.row) {
			count++
		}
	}
	return count
}

// enterMany changes a row to enter as many of some branches as it can.
func (s *searcher) enterMany(row specgen.Row, guards []specgen.Guard) (_ specgen.Row, entered, left []specgen.Guard) {
	for _, g := range guards {
		changed := g.Enter(row)
		if changed != nil {
			changed = s.plan.Complete(changed)
		}
		leaves := func(other specgen.Guard) bool { return !other.Holds(changed) }
		if changed == nil || s.plan.Avoids(changed) || slices.ContainsFunc(entered, leaves) {
			left = append(left, g)
			continue
		}
		row = changed
		entered = append(entered, g)
	}
	return row, entered, left
}
