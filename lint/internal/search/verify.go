package search

import (
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// A constraint is tried before it is proposed: it must keep out all that fails, and nothing that works.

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

// unlessTooStrict returns a constraint, or a vaguer remedy if it keeps out what works.
func (w *witness) unlessTooStrict(r remedy) remedy {
	if w.rejectsWhatWorks(r) {
		return narrowingToWhatWorks(r.field)
	}
	return r
}

// closeLoose adds to a remedy what keeps out the field's other hostile values, which then need no more rows.
func (w *witness) closeLoose(r remedy) remedy {
	for _, c := range r.field.Choices {
		if !c.Hostile() {
			continue
		}
		w.plan.Avoid([]*specgen.Choice{c})
		if !w.mayLeaveOpen(r, c) {
			continue
		}
		f := w.try(w.with(w.row.With(c))).firstError()
		if f != nil {
			r = w.keepOutToo(r, c, f.ID)
		}
	}
	return r
}

// closeOffered adds to a remedy what keeps out the first few other values of its field that show the fault.
func (w *witness) closeOffered(r remedy) remedy {
	tries := 3
	for _, c := range r.field.Choices {
		if c.Value == nil || c.Free || tries == 0 || !w.mayLeaveOpen(r, c) {
			continue
		}
		tries--
		r = w.keepOutToo(r, c, w.id)
	}
	return r
}

// mayLeaveOpen reports whether a remedy admits a value that has never passed, and the budget allows trying it.
func (w *witness) mayLeaveOpen(r remedy, c *specgen.Choice) bool {
	return r.admits != nil && r.admits(c.Value) && !w.proven[c] && w.budget.canTryRemedies()
}

// keepOutToo adds the constraint that another value of a remedy's field needs, if that value shows a fault.
func (w *witness) keepOutToo(r remedy, c *specgen.Choice, id finding.FaultID) remedy {
	other := &witness{searcher: w.searcher, input: w.input, culprits: w.culprits, id: id}
	if !other.replace(c) {
		return r
	}
	more := other.narrow(c)
	if more.field != r.field || more.admits == nil {
		return narrowingToWhatWorks(r.field)
	}
	return r.and(more)
}
