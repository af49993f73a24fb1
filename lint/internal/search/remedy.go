package search

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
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
	r.Also = slices.Concat(r.Also, []renderer.Remedy{other.Remedy}, other.Also)
	r.admits = func(value any) bool { return first(value) && other.admits(value) }
	r.edge = cmp.Or(other.edge, r.edge)
	return r
}

// propose moves the witness's value to the edge of what fails, and says how to exclude it.
func (w *witness) propose(loose *specgen.Choice) remedy {
	// No constraint is the right answer to a misspelt field.
	if w.life || loose == nil && w.fault().Cause == string(apply.UnknownField) {
		return remedy{}
	}
	if w.name != "" {
		return w.narrowName()
	}
	r := w.narrow(loose)
	if loose != nil && r.field == loose.Field {
		r = w.closeLoose(r)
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
	return r
}

// admitsFixtures reports whether a remedy admits the specs of the fixtures, with their defaults.
func (w *witness) admitsFixtures(r remedy) bool {
	rejects := func(value any) bool { return r.admits != nil && value != nil && !r.admits(value) }
	for _, seed := range w.seeds {
		if r.admitsSpec != nil && !r.admitsSpec(seed.spec) || r.admits != nil && slices.ContainsFunc(r.field.ValuesIn(seed.spec), rejects) {
			return false
		}
	}
	return true
}

// rejectsUsefulValue reports whether a constraint keeps out an offered value that works, and has an
// effect, without the other culprits. No replicas is one, where only an autoscaler cannot take that.
func (w *witness) rejectsUsefulValue(r remedy) bool {
	i := slices.IndexFunc(w.culprits, func(c *specgen.Choice) bool { return c.Field == r.field })
	if r.Kind != renderer.Bound || i < 0 || len(w.culprits) < 2 || w.culprits[i].Free {
		return false
	}
	base := w.space.Base()
	alone := w.with(base.With(w.culprits[i]))
	t := w.try(alone)
	if t.refusal != nil || t.firstError() != nil {
		return false
	}
	with := w.renderOnly(alone, w.space.Spec(alone.row))
	without := w.renderOnly(alone, w.space.Spec(alone.row.With(base.Of(r.field))))
	return with != nil && without != nil && !reflect.DeepEqual(with.Result.Resources, without.Result.Resources)
}

// rejectsWhatWorks reports whether a constraint keeps out a value that has passed, and passes in the witness too.
func (w *witness) rejectsWhatWorks(r remedy) bool {
	tries := 2
	for _, c := range r.field.Choices {
		if c.Value == nil || c.Value == "" || !w.proven[c] || r.admits(c.Value) {
			continue
		}
		t := w.try(w.with(w.row.With(c)))
		if t.refusal == nil && t.firstError() == nil && t.fault(w.id) == nil {
			return true
		}
		tries--
		if tries == 0 {
			break
		}
	}
	return false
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

// closeLoose adds to a remedy what keeps out the field's other hostile values, which then need no more rows.
func (w *witness) closeLoose(r remedy) remedy {
	for _, c := range r.field.Choices {
		if !c.Hostile() {
			continue
		}
		w.plan.Avoid([]*specgen.Choice{c})
		if r.admits == nil || !r.admits(c.Value) || w.proven[c] || !w.budget.canTryRemedies() {
			continue
		}
		f := w.try(w.with(w.row.With(c))).firstError()
		other := &witness{searcher: w.searcher, input: w.input, culprits: w.culprits}
		if f != nil {
			other.id = f.ID
		}
		if f == nil || !other.replace(c) {
			continue
		}
		more := other.narrow(c)
		if more.field != r.field || more.admits == nil {
			return narrowingToWhatWorks(r.field)
		}
		r = r.and(more)
	}
	return r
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

// supplyAbsent proposes a remedy for a field that the witness leaves out or empty, and whose presence would fix it.
func (w *witness) supplyAbsent() remedy {
	f := w.fault()
	clues := lineAt(f.Place) + " " + f.Message
	tries := 4
	for _, c := range w.row.Active() {
		isLacking := c.Kind == specgen.Absent && c.Field.Default == nil || isEmpty(c)
		isSuspect := isLacking && !slices.Contains(w.culprits, c) && mentions(clues, c.Field.Name)
		if !isSuspect || c.Field.First() == nil || tries == 0 {
			continue
		}
		tries--
		if w.passes(w.row.With(c.Field.First())) {
			found := w.constrainShape(c)
			found.partner = c
			return found
		}
	}
	return remedy{}
}

// constrainShape proposes a remedy for a culprit that is absent, empty, null, repeated or an enum's value.
func (w *witness) constrainShape(c *specgen.Choice) remedy {
	f := c.Field
	isFilled := func(value any) bool { return fieldpath.Count(value) > 1 }
	switch {
	case (isEmpty(c) || c.Kind == specgen.Absent) && (f.First() == nil || !w.passes(w.row.With(f.First()))):
		return remedy{}
	case isEmpty(c) && len(f.Schema.Properties) > 0:
		return narrowingToWhatWorks(f)
	case isEmpty(c) && f.Schema.Type == "object":
		return narrowing(f, renderer.MinProperties, 1, isFilled)
	case isEmpty(c):
		return narrowing(f, renderer.MinItems, 1, isFilled)
	case c.Kind == specgen.Absent && f.Default == nil && w.worksWithout(c):
		return narrowing(f, renderer.HandleAbsent, "", nil)
	case c.Kind == specgen.Absent && f.Default == nil:
		return narrowing(f, renderer.Require, "", nil)
	case c.Kind == specgen.Null:
		return narrowing(f, renderer.Exclude, "null", nil)
	case c.Kind == specgen.Repeated && c.Shared != nil:
		return narrowing(f, renderer.UniqueBy, c.Shared.Name, distinctBy(fieldpath.New(c.Shared.Name)))
	case c.Kind == specgen.Repeated:
		return narrowing(f, renderer.UniqueItems, "", distinctBy(nil))
	case c.Kind == specgen.Literal && f.Schema.Type != "boolean" && c.Value != nil:
		return remedy{Remedy: renderer.Remedy{Kind: renderer.HandleValue, Field: f.String(), Value: jsontext.Compact(c.Value)}}
	}
	return remedy{}
}

// worksWithout reports whether a fixture, or an input that passed, leaves out the field of an absent choice.
func (w *witness) worksWithout(absent *specgen.Choice) bool {
	f := absent.Field
	return w.proven[absent] || slices.ContainsFunc(w.seeds, func(seed seed) bool {
		return len(f.ValuesIn(seed.spec)) < len(f.Parent.ValuesIn(seed.spec))
	})
}

// distinctBy returns the test that the items of a list differ in what a path leads to.
func distinctBy(path fieldpath.Path) func(any) bool {
	return func(list any) bool {
		items, _ := list.([]any)
		seen := map[string]bool{}
		for _, item := range items {
			value, _ := path.Get(item)
			seen[jsontext.Compact(value)] = true
		}
		return len(seen) == len(items)
	}
}

func (w *witness) narrowCount(c *specgen.Choice) remedy {
	sized := func(n int64) *specgen.Choice {
		return &specgen.Choice{Field: c.Field, Kind: specgen.Items, Count: int(n), Free: c.Free}
	}
	// Items that clash may do so in a shorter list too.
	if w.fault().Constraint.Kind == renderer.Exclude || !w.passes(w.row.With(sized(1))) {
		return remedy{}
	}
	good, bad := bisect(1, int64(c.Count), nil, func(n int64) bool { return w.shows(w.row.With(sized(n))) })
	w.replace(sized(bad))
	fits := func(value any) bool { return int64(reflect.ValueOf(value).Len()) <= good }
	switch {
	case good == 1:
		return remedy{} // a collection is meant to hold more than one
	case c.Field.IsMap():
		return narrowing(c.Field, renderer.MaxProperties, good, fits)
	}
	return narrowing(c.Field, renderer.MaxItems, good, fits)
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
