package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// The hints miss some numbers that say how many objects to make, so the search also watches for
// them. A render has too many if a number above largeNumber adds more than manyObjects to it.
const (
	manyObjects = 64
	largeNumber = 32
)

func isLarge(c *specgen.Choice) bool {
	n, _ := specgen.Float(c.Value)
	return n > largeNumber
}

func (s *searcher) isLargeCount(c *specgen.Choice) bool { return s.counts[c.Field] && isLarge(c) }

// hasTooManyObjects reports whether a count has made a trial large, and keeps later rows clear of that.
func (s *searcher) hasTooManyObjects(t *trial) bool {
	base := s.space.Base()
	if !t.offered() || t.objects <= manyObjects || t.objects-s.try(input{row: base}).objects <= manyObjects {
		return false
	}
	numbers := slices.DeleteFunc(s.space.Changes(t.row), func(c *specgen.Choice) bool { return !isLarge(c) })
	// Each wrong guess costs another large render.
	distance := func(c *specgen.Choice) float64 {
		n, _ := specgen.Float(c.Value)
		return math.Abs(n - float64(t.objects))
	}
	slices.SortStableFunc(numbers, func(a, b *specgen.Choice) int { return cmp.Compare(distance(a), distance(b)) })
	for _, c := range numbers {
		if _, judged := s.counts[c.Field]; judged || slices.ContainsFunc(numbers, s.isLargeCount) {
			continue
		}
		without := s.try(input{row: t.row.With(base.Of(c.Field))})
		s.counts[c.Field] = t.objects-without.objects > manyObjects
		for _, other := range c.Field.Choices {
			if s.isLargeCount(other) && other != base.Of(c.Field) {
				s.plan.Avoid([]*specgen.Choice{other})
			}
		}
	}
	return slices.ContainsFunc(numbers, s.isLargeCount)
}
