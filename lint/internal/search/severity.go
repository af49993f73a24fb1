package search

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// loose returns a choice that the fault depends on and that the schema does not offer, or nil.
// A fault that depends on one is a warning.
func (w *witness) loose() *specgen.Choice {
	if w.printedAbsent() != nil {
		return nil
	}
	var others []*specgen.Choice
	for _, c := range slices.Concat(w.culprits, w.row.Active()) {
		// Beyond the second member of a collection, nobody has looked at the values.
		inMany := slices.ContainsFunc(w.culprits, func(around *specgen.Choice) bool { return around.Count > 2 && c.Field.Below(around.Field) })
		switch {
		case slices.Contains(w.culprits, c) && w.isEmptyImportedStruct(c):
			return c
		case !c.Free:
		case inMany || w.lacksForm(c) || slices.Contains(w.culprits, c) && w.matters(c):
			return c
		case !c.Known && !slices.Contains(w.culprits, c):
			others = append(others, c)
		}
	}
	if len(others) > 1 && w.failsAlikeWithOthers(others) {
		return nil
	}
	for _, c := range others {
		if w.matters(c) {
			return c
		}
	}
	return nil
}

// printedAbsent returns the choice that leaves out the field which the fault's value is a placeholder for, or nil.
// No text beside the placeholder is then to blame.
func (w *witness) printedAbsent() *specgen.Choice {
	absent := w.fault().Absent
	for _, c := range w.row.Active() {
		if absent != "" && c.Kind == specgen.Absent && c.Field.String() == absent {
			return c
		}
	}
	return nil
}

// isEmptyImportedStruct reports whether a choice hands the API server an imported struct with nothing in it.
// Such types declare even their required fields as optional.
func (w *witness) isEmptyImportedStruct(c *specgen.Choice) bool {
	isStruct := len(c.Field.Schema.Properties) > 0
	return c.Field.Sampled && isStruct && isEmpty(c) && !w.fault().Fatal && !isMisshapen(w.fault().Finding)
}

// failsAlikeWithOthers changes all of some free values at once, which saves asking about each.
func (w *witness) failsAlikeWithOthers(choices []*specgen.Choice) bool {
	row := w.row
	for _, c := range choices {
		others := c.Others()
		if len(others) == 0 {
			return false
		}
		row = row.With(others[0])
	}
	f := w.try(w.with(row)).fault(w.id)
	return f != nil && alike(f, w.fault())
}

// matters reports whether a free value has a part in the fault, or any other would do as well.
func (w *witness) matters(c *specgen.Choice) bool {
	if w.printedAbsent() != nil {
		return false
	}
	repeated := slices.ContainsFunc(w.culprits, func(around *specgen.Choice) bool { return around.Count == 2 && c.Field.Below(around.Field) })
	if repeated && slices.ContainsFunc(c.Others(), func(other *specgen.Choice) bool { return w.shows(w.row.With(other)) }) {
		return false
	}
	if w.isRefusedValue(c) {
		return true
	}
	failsAlike := false
	for _, other := range c.Others() {
		t := w.try(w.with(w.row.With(other)))
		f := t.fault(w.id)
		switch {
		case f == nil && t.refusal == nil && !t.mayHide(w.fault()):
			return true
		case f == nil:
			// Another fault hides this one.
		case !alike(f, w.fault()):
			return true
		default:
			failsAlike = true
		}
	}
	return !failsAlike && !c.Known
}

// lacksForm reports whether the API server rejects a made-up text of a choice's field for not being a quantity,
// one of some words or the like. A second member of a collection has such a text, whatever was chosen for the first.
func (w *witness) lacksForm(c *specgen.Choice) bool {
	f := w.fault()
	isRejected := func(other *specgen.Choice) bool { return other.Free && !other.Known && other.Value == f.Value }
	isSecond := func(around *specgen.Choice) bool { return around.Count == 2 && c.Field.Below(around.Field) }
	isAboutText := f.Constraint.Kind == renderer.Pattern || f.Cause == string(apply.InvalidValue)
	return isAboutText && slices.ContainsFunc(w.culprits, isSecond) && slices.ContainsFunc(c.Field.Choices, isRejected)
}

// failsByPresence reports whether a free value shows the fault just by being there.
func (w *witness) failsByPresence(c *specgen.Choice) bool {
	// A witness without a fault of its own is not rendered again.
	return c.Free && c.Value != nil && c.Field.Optional() && w.id != (finding.FaultID{}) && !w.matters(c)
}

// alike reports whether two inputs fail in a way that does not depend on how they differ.
func alike(a, b *finding.Fault) bool {
	// That two texts find no branch does not show that a third would find none.
	if a.Fatal && (a.Code == renderer.NoValue || a.Code == renderer.Unmapped) {
		return false
	}
	return withoutKey(a) == withoutKey(b) && (a.Value == b.Value || isMisshapen(a.Finding))
}

// withoutKey returns a fault's message without the key that names its object, which free text is often part of.
func withoutKey(f *finding.Fault) string {
	return strings.Replace(f.Message, strconv.Quote(f.Resource)+":", "", 1)
}

// isMisshapen reports whether a finding is about a field that is unknown or of the wrong type, whatever its value.
func isMisshapen(f lint.Finding) bool {
	return f.Cause == string(apply.UnknownField) || f.Cause == string(apply.WrongType)
}

// elsewhere reports whether another fixture's environment and required objects fix the fault.
func (w *witness) elsewhere() bool {
	return slices.ContainsFunc(w.space.Fields[0].Choices, func(c *specgen.Choice) bool { return w.passes(w.row.With(c)) })
}
