package search

import (
	"slices"
	"unicode/utf8"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// narrow moves the witness's value to the edge of what fails, and says how to exclude it.
func (w *witness) narrow(loose *specgen.Choice) remedy {
	if w.name != "" {
		return w.narrowName()
	}
	if w.life {
		return remedy{}
	}
	culprits := slices.DeleteFunc(slices.Clone(w.culprits), func(c *specgen.Choice) bool { return c.Field.Path == nil })
	if loose != nil {
		culprits = append([]*specgen.Choice{loose}, culprits...)
	}
	for _, c := range culprits {
		var found remedy
		switch {
		case c.Kind == specgen.Number:
			found = w.narrowNumber(c)
		case c.Kind == specgen.Long:
			found = w.narrowLength(c)
		case c.Kind == specgen.Items && c.Count > 1:
			found = w.narrowCount(c)
		}
		if found.exists() {
			return found
		}
	}
	f := w.try(w.input).fault(w.id)
	for _, c := range culprits {
		// The first value of a field may fail only because the field is there.
		if (c.Kind == specgen.Text || c.Kind == specgen.Long) && (c == loose || !c.Free && !c.Known && w.otherPasses(c) != nil) || c.Kind == specgen.Repeated || isEmpty(c) {
			return constraintOn(c, f)
		}
	}
	if len(culprits) == 1 && (culprits[0].Value == nil || culprits[0].Kind == specgen.Literal) {
		return constraintOn(culprits[0], f)
	}
	return excluding(culprits)
}

// otherPasses returns a value of the culprit's field that is free of the fault, or nil.
func (w *witness) otherPasses(c *specgen.Choice) any {
	f, tries := c.Field, 0
	if f.Default != nil && f.Choices[0].Kind == specgen.Absent && w.passes(w.row.With(f.Choices[0])) {
		return f.Default
	}
	for _, other := range f.Choices {
		if other.Value != nil && other != c && tries < 4 {
			if tries++; w.passes(w.row.With(other)) {
				return other.Value
			}
		}
	}
	return nil
}

// replace makes a choice the culprit for its field, if the fault survives that.
func (w *witness) replace(c *specgen.Choice) bool {
	return w.adopt(append(slices.DeleteFunc(slices.Clone(w.culprits), func(old *specgen.Choice) bool { return old.Field == c.Field }), c))
}

// bisect returns neighbours between good and bad, of which the second fails and the first does not.
func bisect(good, bad int64, fails func(int64) bool) (int64, int64) {
	// Most bounds are out by one.
	for next := bad + sign(good-bad); bad-good > 1 || good-bad > 1; next = good + (bad-good)/2 {
		if fails(next) {
			bad = next
		} else {
			good = next
		}
	}
	return good, bad
}

func sign(n int64) int64 { return max(-1, min(1, n)) }

func (w *witness) narrowLength(c *specgen.Choice) remedy {
	length := func(value any) int64 { return int64(utf8.RuneCountInString(value.(string))) }
	short := c.Shortened(1)
	if short == nil || !w.passes(w.row.With(short)) {
		return remedy{}
	}
	_, bad := bisect(length(short.Value), length(c.Value), func(n int64) bool {
		shorter := c.Shortened(int(n))
		return shorter != nil && w.shows(w.row.With(shorter))
	})
	if shorter := c.Shortened(int(bad)); shorter != nil && w.replace(shorter) {
		c = shorter
	}
	return narrowing(c.Field, renderer.MaxLength, length(c.Value)-1)
}

func (w *witness) narrowCount(c *specgen.Choice) remedy {
	sized := func(n int64) *specgen.Choice {
		return &specgen.Choice{Field: c.Field, Kind: specgen.Items, Count: int(n), Free: c.Free}
	}
	if !w.passes(w.row.With(sized(1))) {
		return remedy{}
	}
	good, bad := bisect(1, int64(c.Count), func(n int64) bool { return w.shows(w.row.With(sized(n))) })
	w.replace(sized(bad))
	switch {
	case good == 1:
		return remedy{} // a collection is meant to hold more than one
	case c.Field.IsMap():
		return narrowing(c.Field, renderer.MaxProperties, good)
	}
	return narrowing(c.Field, renderer.MaxItems, good)
}
