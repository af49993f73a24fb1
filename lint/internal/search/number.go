package search

import (
	"cmp"
	"math"
	"regexp"
	"strconv"

	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// scale is the values of a witness's numeric field, counted in the steps that it admits.
type scale struct {
	*witness
	choice *specgen.Choice
	step   float64
}

func (s scale) value(n int64) float64 { return float64(n) * s.step }

func (s scale) at(n int64) *specgen.Choice {
	return s.choice.Field.Exact(specgen.FromFloat(s.value(n)))
}

func (s scale) fails(n int64) bool { return s.shows(s.row.With(s.at(n))) }

func (w *witness) narrowNumber(c *specgen.Choice) remedy {
	f, s := c.Field, scale{witness: w, choice: c, step: 1}
	if f.Schema.MultipleOf != nil {
		s.step = *f.Schema.MultipleOf
	}
	from, ok := specgen.Float(w.otherPasses(c))
	to, _ := specgen.Float(c.Value)
	switch {
	case !ok:
		return remedy{}
	case to != math.Trunc(to) && w.passes(w.row.With(f.Exact(specgen.FromFloat(math.Ceil(to))))):
		return w.unlessTooStrict(narrowing(f, renderer.WholeNumber, "", isWhole))
	case math.Mod(to, s.step) != 0:
		return narrowing(f, renderer.Narrow, "a bound that excludes "+jsontext.Compact(c.Value), nil)
	}
	bad, outward := int64(to/s.step), int64(cmp.Compare(to, from))
	if found, isolated := s.exclude(bad, outward); isolated {
		return found
	}
	// A fraction that passes is rounded away from what fails.
	return s.bound(outward*int64(math.Floor(float64(outward)*from/s.step)), bad)
}

// exclude has a remedy for a value that fails while its neighbours pass. outward leads away from a good one.
func (s scale) exclude(bad, outward int64) (remedy, bool) {
	f, inner := s.choice.Field, bad-outward
	// Two fields that must differ fail together anywhere, and either can make way.
	if other := s.partner(s.choice, s.value(bad), func(other *specgen.Choice) bool {
		beside := other.Field.Exact(s.at(inner).Value)
		return !s.fails(inner) && s.passes(s.row.With(beside)) && s.shows(s.row.With(beside, s.at(inner)))
	}); other != nil {
		return comparing(f, "!=", other), true
	}
	switch {
	case !f.Admits(s.at(bad+outward).Value) || s.fails(bad+outward) || s.fails(inner):
		return remedy{}, false
	case s.fails(bad+2*outward) || s.fails(bad-2*outward):
		return narrowingToWhatWorks(f), true
	}
	return excludingValue(f, s.choice.Value), true
}

// bound finds the limit between a value that passes and one that fails.
func (s scale) bound(good, bad int64) remedy {
	f := s.choice.Field
	outward := int64(cmp.Compare(bad, good))
	limit := "<"
	if outward < 0 {
		limit = ">"
	}
	good, bad = bisect(good, bad, s.likelyBounds(outward), s.fails)
	if s.choice.Free || !s.at(bad).Free {
		s.replace(s.at(bad))
	}
	// Where the limit is another field's value, no bound on this one will do.
	moved := func(by int64) func(*specgen.Choice) bool {
		return func(other *specgen.Choice) bool {
			value := s.at(bad + by).Value
			return other.Field.Admits(value) && s.passes(s.row.With(s.at(bad), other.Field.Exact(value)))
		}
	}
	if other := s.partner(s.choice, s.value(good), moved(0)); other != nil {
		return comparing(f, limit+"=", other)
	}
	if other := s.partner(s.choice, s.value(bad), moved(outward)); other != nil {
		return comparing(f, limit, other)
	}
	// A field that takes fractions may work right up to the value that fails.
	const hair = 0.001
	if near := s.value(bad) - float64(outward)*hair; f.Admits(near) && s.passes(s.row.With(f.Exact(near))) {
		return bounding(f, limit, s.at(bad).Value)
	}
	// Every other value may fail, as when a number is halved.
	if f.Admits(s.at(good-outward).Value) && s.fails(good-outward) {
		return narrowingToWhatWorks(f)
	}
	found := bounding(f, limit+"=", s.at(good).Value)
	found.edge = s.at(good)
	return s.unlessTooStrict(found)
}

// usualBounds holds the usual last values that work, downward and upward.
var usualBounds = map[int64][]int64{-1: {0, 1}, 1: {65535, math.MaxInt32}}

// statedNumber matches a whole number that stands as a word, or behind a comparison.
var statedNumber = regexp.MustCompile(`[ <>=](-?\d{1,10})\b`)

// likelyBounds returns guesses at the last value that works. A refusal often states its limit.
func (s scale) likelyBounds(outward int64) []int64 {
	const maxStated = 3
	var guesses []int64
	for _, match := range statedNumber.FindAllStringSubmatch(s.fault().Message, maxStated) {
		n, _ := strconv.ParseFloat(match[1], 64) // it has only digits
		guesses = append(guesses, int64(n/s.step))
	}
	return append(guesses, usualBounds[outward]...)
}

func bounding(f *specgen.Field, operator string, limit any) remedy {
	found := narrowing(f, renderer.Bound, jsontext.Compact(limit), func(value any) bool { return compares(value, operator, limit) })
	found.Operator = operator
	return found
}

func isWhole(value any) bool {
	n, _ := specgen.Float(value)
	return n == math.Trunc(n)
}

// partner returns the choice of another field that has a value, and that fixes the fault if it moves.
func (w *witness) partner(c *specgen.Choice, value float64, fixes func(*specgen.Choice) bool) *specgen.Choice {
	for _, leaf := range w.row.Leaves() {
		if n, ok := specgen.Float(leaf.Value); ok && n == value && leaf.Choice.Field != c.Field && fixes(leaf.Choice) {
			return leaf.Choice
		}
	}
	return nil
}
