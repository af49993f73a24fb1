package specgen

import (
	"cmp"
	"math"
	"slices"
)

// Float returns the value of a JSON number.
func Float(value any) (float64, bool) {
	switch n := value.(type) {
	case int64:
		return float64(n), true
	case float64:
		return n, true
	}
	return 0, false
}

// FromFloat returns a number as JSON decoding gives it: an int64 where it is whole.
func FromFloat(n float64) any {
	if n == math.Trunc(n) && math.Abs(n) <= maxExact {
		return int64(n)
	}
	return n
}

// maxExact is the greatest integer that reaches a function unchanged.
const maxExact = 1 << 53

// The limits on a number that the transform counts up to, among other choices and alone.
const (
	packedCount = 8
	maxCount    = 128
)

// stated leaves out the bounds of the types of 32 and 64 bits, which say nothing of what the author expects.
func stated(bound *float64) bool {
	return bound != nil && math.Abs(*bound) < maxExact-1 && !slices.Contains([]float64{math.MaxInt32, -math.MinInt32, math.MaxUint32}, math.Abs(*bound))
}

// step is the distance between two neighbouring values.
func (a alternative) step() float64 {
	switch {
	case a.multipleOf != nil && *a.multipleOf > 0:
		return *a.multipleOf
	case a.typ == "integer":
		return 1
	}
	return 0.001
}

// bounds returns the least and the greatest value, which are infinite where none is stated.
func (a alternative) bounds() (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	if stated(a.min) {
		low = a.round(*a.min)
		if low < *a.min || a.openMin && low == *a.min {
			low = a.round(low + a.step())
		}
	}
	if stated(a.max) {
		high = a.round(*a.max)
		if high > *a.max || a.openMax && high == *a.max {
			high = a.round(high - a.step())
		}
	}
	return low, high
}

func (a alternative) round(n float64) float64 {
	const digits = 1e9
	n = math.Round(n/a.step()) * a.step()
	if math.Abs(n) < 1e6 {
		n = math.Round(n*digits) / digits
	}
	return n
}

// offers reports whether n lies within stated bounds, or is the only one that is stated.
func (a alternative) offers(n float64) bool {
	low, high := a.bounds()
	return n == low || n == high || !math.IsInf(low, 0) && !math.IsInf(high, 0) && n >= low && n <= high
}

func (s *Space) addNumbers(f *Field, a alternative) {
	hints := s.options.Hints.Of(f.Name)
	low, high := a.bounds()
	add := func(n float64, role role) {
		// A field needs one value, however large.
		limited := hints.Counted && (f.values() > 0 || f.Default != nil)
		n = a.round(n)
		if limited && math.Abs(n) > maxCount {
			n = a.round(math.Copysign(maxCount, n))
		}
		switch {
		case math.IsInf(n, 0):
			return
		case limited && math.Abs(n) > packedCount:
			role = costly
		}
		f.add(Choice{Kind: Number, Value: FromFloat(n), Free: !a.offers(n)}, f.firstOr(role))
	}
	f.addKnown()
	if f.values() == 0 && f.Default == nil {
		add(min(max(1, low), high), extreme)
	}
	add(low, extreme)
	add(high, extreme)
	const maxCompared = 4
	for _, n := range hints.Numbers[:min(maxCompared, len(hints.Numbers))] {
		add(n, extreme)
		add(n+a.step(), ordinary)
		add(n-a.step(), ordinary)
	}
	if count := (high - low) / a.step(); count < fewValues || s.options.Deep && count < 4*fewValues {
		for i := range int(math.Round(count)) {
			add(low+float64(i)*a.step(), extra)
		}
	}
	bounded := !math.IsInf(high-low, 0)
	if bounded {
		// An odd and an even value, and one that little divides. A number that is only copied does without.
		role := extra
		if s.options.Hints.OnlyCopies(f.Name) {
			role = rare
		}
		for _, n := range []float64{0, 1, low + a.step(), (low + high) / 2, (low+high)/2 + a.step(), 7, high - a.step()} {
			add(n, role)
		}
	} else {
		add(min(max(1, low)+1, high), ordinary)
		add(min(max(1, low)+6, high), extra)
	}
	if a.typ == "number" {
		add(min(max(1, low), high-1)+0.5, ordinary)
	}
	maxUsed := 6
	before := len(f.Choices)
	if s.options.Deep {
		maxUsed = 64
	}
	for _, n := range s.options.Hints.AllNumbers() {
		if len(f.Choices) < before+maxUsed && !hints.Counted && bounded {
			add(n, rare)
		}
	}
	if !bounded {
		for _, n := range []float64{0, -1, 1 << 16, 1 << 31} {
			add(n, hostile)
		}
	}
}

// Bounds returns the least and the greatest of the numbers that the field offers.
func (f *Field) Bounds() []*Choice {
	offered := slices.DeleteFunc(slices.Clone(f.Choices), func(c *Choice) bool { return c.Kind != Number || c.Free || c.role == costly })
	if len(offered) == 0 {
		return nil
	}
	byValue := func(a, b *Choice) int {
		x, _ := Float(a.Value)
		y, _ := Float(b.Value)
		return cmp.Compare(x, y)
	}
	return []*Choice{slices.MinFunc(offered, byValue), slices.MaxFunc(offered, byValue)}
}
