package search

import (
	"fmt"
	"net/netip"
	"slices"
	"unicode/utf8"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// likelyLengths returns the lengths that a text of some length may have to keep to, for the value that a
// fault is about to meet one of Kubernetes' usual limits.
func likelyLengths(f *finding.Fault, length int64) []int64 {
	added := max(0, int64(len(f.Value))-length)
	return []int64{63 - added, 253 - added, 52 - added, 15 - added}
}

func lengthOf(value any) int64 {
	text, _ := value.(string)
	return int64(utf8.RuneCountInString(text))
}

func maxLength(f *specgen.Field, limit int64) remedy {
	return narrowing(f, renderer.MaxLength, limit, func(value any) bool { return lengthOf(value) <= limit })
}

// narrowLength finds the longest text that works, where length is the trouble.
func (w *witness) narrowLength(c *specgen.Choice) remedy {
	shortest := c.Shortened(1)
	if shortest == nil {
		return remedy{}
	}
	fails := func(n int64) bool {
		shorter := c.Shortened(int(n))
		return shorter != nil && w.shows(w.row.With(shorter))
	}
	bad := lengthOf(c.Value)
	// Of the lines that one text is too long for, only the one that takes least needs its limit.
	for _, found := range w.order {
		known := found.remedy
		if known.Kind == renderer.MaxLength && known.field == c.Field && known.edge != nil && !fails(lengthOf(known.edge.Value)) {
			return known
		}
	}
	guesses := likelyLengths(w.fault(), bad)
	if (bad <= guesses[0] || fails(guesses[0])) && !w.passes(w.row.With(shortest)) {
		w.replace(shortest) // it makes the plainer example
		return remedy{}
	}
	_, bad = bisect(lengthOf(shortest.Value), bad, guesses, fails)
	shorter := c.Shortened(int(bad))
	if shorter != nil && w.replace(shorter) {
		c = shorter
	}
	found := maxLength(c.Field, lengthOf(c.Value)-1)
	edge := c.Shortened(int(lengthOf(c.Value)) - 1)
	if edge != nil && found.admits(edge.Value) {
		found.edge = edge
	}
	return found
}

// constrainText proposes what keeps out a text whose length is not the trouble.
func (w *witness) constrainText(c *specgen.Choice) remedy {
	f := c.Field
	fault := w.fault()
	asked := fault.Constraint
	clashes := asked.Kind == renderer.Exclude || fault.Code == renderer.Conflict
	switch {
	case clashes && w.equalsFreeText(c):
		return remedy{} // the other field may hold any text, so no list of values keeps the two apart
	case !w.budget.canTryRemedies():
	case asked.Kind == renderer.Pattern && !clashes:
		// The text may have to suit other fields too.
		for _, pattern := range append([]renderer.Remedy{asked}, finding.NamePatterns()...) {
			found := w.tryPattern(f, pattern.Value)
			if found.exists() && !w.rejectsWhatWorks(found) {
				return found
			}
		}
	case asked.Kind == renderer.CIDR && w.works(f, "192.0.2.0/24"):
		return narrowing(f, renderer.CIDR, "", func(value any) bool {
			_, err := netip.ParsePrefix(fmt.Sprint(value))
			return err == nil
		})
	case asked.Kind == renderer.IPAddress && w.works(f, "192.0.2.1"):
		return narrowing(f, renderer.IPAddress, "", func(value any) bool {
			_, err := netip.ParseAddr(fmt.Sprint(value))
			return err == nil
		})
	// A fixture's value may be a secret.
	case (c.Value == "" || clashes && !c.Known) && w.anotherWordWorks(c):
		return excludingValue(f, c.Value)
	}
	return narrowingToWhatWorks(f)
}

// equalsFreeText reports whether the witness gives a choice's text to another unconstrained field too.
func (w *witness) equalsFreeText(c *specgen.Choice) bool {
	return slices.ContainsFunc(w.row.Active(), func(other *specgen.Choice) bool {
		return other.Field != c.Field && other.Free && isText(other) && other.Value == c.Value
	})
}

// works reports whether the witness, with a text in a field, has neither its fault nor any error.
func (w *witness) works(f *specgen.Field, text string) bool {
	t := w.try(w.with(w.row.With(f.Exact(text))))
	return t.refusal == nil && t.firstError() == nil && t.fault(w.id) == nil
}

// anotherWordWorks tells a value that clashes from a field for which only certain values work.
func (w *witness) anotherWordWorks(c *specgen.Choice) bool {
	for _, other := range c.Others() {
		text, isText := other.Value.(string)
		if isText && !other.Known && other.Value != c.Field.Default {
			return w.works(c.Field, text)
		}
	}
	return false
}

// tryPattern returns a pattern, with a limit on the length if it needs one, if its hardest matches work.
func (w *witness) tryPattern(f *specgen.Field, pattern string) remedy {
	found := narrowing(f, renderer.Pattern, pattern, func(value any) bool { return specgen.Matches(pattern, fmt.Sprint(value)) })
	// A default of "" stands for no value, and has to stay.
	if f.Default == "" {
		found.Value = "^$|" + pattern
		found.admits = func(value any) bool { return value == "" || specgen.Matches(pattern, fmt.Sprint(value)) }
	}
	// draw returns a match that the field admits now.
	draw := func(length int64) (string, bool) {
		for _, text := range []string{specgen.Strained(pattern, int(length)), specgen.Plain(pattern, int(length))} {
			if f.Admits(text) && found.admits(text) {
				return text, true
			}
		}
		return "", false
	}
	longest := int64(300)
	if f.Schema.MaxLength != nil {
		longest = min(longest, *f.Schema.MaxLength)
	}
	long, hasLong := draw(longest)
	if hasLong && w.works(f, long) {
		return found
	}
	short, hasShort := draw(min(longest, 8))
	if !hasShort {
		short, hasShort = provenMatch(w.proven, f, found)
	}
	switch {
	case !hasShort || !w.works(f, short):
		return remedy{}
	case !hasLong:
		return found
	}
	var guesses []int64
	fault := w.try(w.with(w.row.With(f.Exact(long)))).firstError()
	if fault != nil {
		guesses = likelyLengths(fault, lengthOf(long))
	}
	good, _ := bisect(lengthOf(short), lengthOf(long), guesses, func(n int64) bool {
		text, ok := draw(n)
		return !ok || !w.works(f, text)
	})
	return found.and(maxLength(f, good))
}

// provenMatch returns a text of a field that has passed, and that a remedy admits.
func provenMatch(proven map[*specgen.Choice]bool, f *specgen.Field, r remedy) (string, bool) {
	for _, c := range f.Choices {
		text, isText := c.Value.(string)
		if isText && proven[c] && r.admits(text) {
			return text, true
		}
	}
	return "", false
}
