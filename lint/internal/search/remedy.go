package search

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// remedy is the constraint that would keep a witness out. One is only proposed if renders show that it
// closes the gap, and if it admits the fixtures and the values that work in the witness's place.
type remedy struct {
	// Remedy is zero where the rule's own remedy is the better one.
	renderer.Remedy
	field *specgen.Field
	// admits stands for the constraint on one value of the field, and admitsSpec for one on the whole spec. Either may be nil.
	admits     func(value any) bool
	admitsSpec func(renderer.Object) bool
	// closes is set where the fault lies in a value, so that the constraint fixes every line that takes it.
	closes bool
	// edge is the last value within a limit.
	edge *specgen.Choice
	// partner is another field whose value, or absence, the fault depends on.
	partner *specgen.Choice
}

func (r remedy) exists() bool { return r.Kind != 0 }

func narrowing(f *specgen.Field, kind renderer.RemedyKind, value any, admits func(any) bool) remedy {
	return remedy{
		Remedy: renderer.Remedy{Kind: kind, Field: f.String(), OfKeys: f.IsKey, Value: fmt.Sprint(value)},
		field:  f, admits: admits, closes: true,
	}
}

// narrowingToWhatWorks is for a field for which no constraint was found.
func narrowingToWhatWorks(f *specgen.Field) remedy {
	return narrowing(f, renderer.Narrow, "the values that work", nil)
}

// handling is for a field on which any constraint would reject inputs that work.
func handling(f *specgen.Field) remedy {
	return remedy{Remedy: renderer.Remedy{Kind: renderer.HandleSuch, Field: f.String()}, field: f, closes: true}
}

func excludingValue(f *specgen.Field, excluded any) remedy {
	return narrowing(f, renderer.Exclude, jsontext.Compact(excluded), func(value any) bool { return !reflect.DeepEqual(value, excluded) })
}

// and adds a further constraint on the same field.
func (r remedy) and(other remedy) remedy {
	first := r.admits
	r.Remedy = r.With(other.Remedy)
	r.admits = func(value any) bool { return first(value) && other.admits(value) }
	r.edge = cmp.Or(other.edge, r.edge)
	return r
}

// propose moves the witness's value to the edge of what fails, and says how to exclude it.
func (w *witness) propose(loose *specgen.Choice) remedy {
	if absent := w.printedAbsent(); absent != nil {
		r := w.supplying(absent)
		r.partner = absent
		return r
	}
	// No constraint is the right answer to a misspelt field.
	if w.life || loose == nil && w.fault().Cause == string(apply.UnknownField) {
		return remedy{}
	}
	if w.name != "" {
		return w.narrowName()
	}
	// What leads to a read of an absent field is not to blame for it.
	if problem := w.fault().Problem; loose == nil && problem != nil && problem.Field != "" {
		supplying := w.supplyAbsent()
		if supplying.exists() && w.admitsFixtures(supplying) {
			return supplying
		}
	}
	r := w.narrow(loose)
	if loose != nil && r.field == loose.Field {
		r = w.closeLoose(r)
	} else if r.admits != nil {
		r = w.closeOffered(r)
	}
	if !r.exists() && loose == nil {
		r = w.supplyAbsent()
	}
	if w.rejectsUsefulValue(r) {
		r = onlyBeside(r, w.culprits)
	}
	if r.exists() && !w.admitsFixtures(r) {
		r.Remedy = handling(r.field).Remedy
		r.edge = nil
	}
	if w.needsConversion(r) {
		return remedy{}
	}
	return r
}

// needsConversion reports whether a value arrives with the wrong type, and a remedy is vague or rejects every value.
// The rule's own remedy then says how to quote or convert it.
func (w *witness) needsConversion(r remedy) bool {
	f := w.fault()
	if f.Cause != string(apply.WrongType) {
		return r.Kind == renderer.Narrow && f.Code == renderer.BadOutput
	}
	alwaysFails := func(c *specgen.Choice) bool { return c.Field == r.field && w.failsByPresence(c) }
	return r.Kind == renderer.Narrow || slices.ContainsFunc(w.culprits, alwaysFails)
}

// narrow returns the first constraint that some culprit calls for: a limit before any other.
func (w *witness) narrow(loose *specgen.Choice) remedy {
	culprits := slices.DeleteFunc(slices.Clone(w.culprits), func(c *specgen.Choice) bool { return c.Field.Path == nil || c == loose })
	if loose != nil {
		culprits = slices.Insert(culprits, 0, loose)
	}
	for _, c := range culprits {
		found := w.limit(c)
		if found.exists() {
			return found
		}
		if c == loose && isText(c) {
			return w.constrainText(c)
		}
	}
	for _, c := range culprits {
		// The first value of a field may fail only because the field is there.
		if isText(c) && !c.Free && !c.Known && w.otherPasses(c) != nil {
			return w.constrainText(c)
		}
		if c.Kind == specgen.Repeated || isEmpty(c) {
			return w.constrainShape(c)
		}
	}
	if len(culprits) == 1 && (culprits[0].Value == nil || culprits[0].Kind == specgen.Literal) {
		return w.constrainShape(culprits[0])
	}
	return excluding(culprits)
}

func isText(c *specgen.Choice) bool { return c.Kind == specgen.Text || c.Kind == specgen.Long }

// limit returns the bound on a number, a length or a count that keeps a culprit out, if there is one.
func (w *witness) limit(c *specgen.Choice) remedy {
	switch {
	case c.Kind == specgen.Number && !w.budget.canTryRemedies():
		return narrowingToWhatWorks(c.Field)
	case c.Kind == specgen.Number:
		return w.narrowNumber(c)
	case c.Kind == specgen.Long:
		return w.narrowLength(c)
	case c.Kind == specgen.Items && c.Count > 1:
		return w.narrowCount(c)
	}
	return remedy{}
}

// otherPasses returns a value of the culprit's field that is free of the fault, or nil.
func (w *witness) otherPasses(c *specgen.Choice) any {
	tries := 4
	for _, other := range c.Field.Choices {
		if other.Given() == nil || other == c {
			continue
		}
		if w.passes(w.row.With(other)) {
			return other.Given()
		}
		tries--
		if tries == 0 {
			break
		}
	}
	return nil
}

// bisect returns neighbours between good and bad, of which the second fails and the first does not.
// It first tries whether one of the guesses is the last that works, or the bound is out by one.
func bisect(good, bad int64, guesses []int64, fails func(int64) bool) (int64, int64) {
	outward := int64(cmp.Compare(bad, good))
	test := func(n int64) {
		if (n-good)*outward <= 0 || (bad-n)*outward <= 0 {
			return
		}
		if fails(n) {
			bad = n
		} else {
			good = n
		}
	}
	for _, guess := range guesses {
		test(guess)
		if good == guess {
			test(guess + outward)
		}
	}
	test(bad - outward)
	for (bad-good)*outward > 1 {
		test(good + (bad-good)/2)
	}
	return good, bad
}
