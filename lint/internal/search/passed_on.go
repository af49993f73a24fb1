package search

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// passedOnFault is a fault within the value of an imported field, which an object holds unchanged.
type passedOnFault struct {
	finding.Fault
	field *specgen.Field
	row   specgen.Row
}

// passedOnField returns the imported field whose generated value a finding lies within, or nil.
// along leads to what the finding is about.
func (s *searcher) passedOnField(r *simulate.Render, row specgen.Row, f lint.Finding, along []located) *specgen.Field {
	// The type may be the wrong one for its place.
	if len(along) == 0 || isMisshapen(f) {
		return nil
	}
	last := along[len(along)-1]
	for _, field := range s.imported {
		for _, given := range field.ValuesIn(r.Input.Spec) {
			for _, there := range along[1:] {
				if s.bringsFault(field.Path, given, there, last) && len(s.inventedWithin(row, field)) > 0 {
					return field
				}
			}
		}
	}
	return nil
}

// bringsFault reports whether the value of the spec at a path, or an item of it, is the one there, and has
// the faulty value from a dependency's declaration.
func (s *searcher) bringsFault(path fieldpath.Path, given any, there, faulty located) bool {
	if items, isList := given.([]any); isList {
		return slices.ContainsFunc(items, func(item any) bool { return s.bringsFault(path.Index(0), item, there, faulty) })
	}
	within := faulty.path[len(there.path):]
	_, brought := within.Get(given)
	// An empty value stands in many places, so it is only known by its name.
	isNamesake := strings.Contains(strings.ToLower(lastKey(there.path)), strings.ToLower(lastKey(path)))
	if fieldpath.Count(given) == 1 && !isNamesake {
		return false
	}
	return brought && holds(there.value, given) && (len(within) == 0 || s.isForeign(path.Join(within)))
}

func lastKey(path fieldpath.Path) string {
	for _, step := range slices.Backward(path) {
		if !step.IsIndex {
			return step.Key
		}
	}
	return ""
}

// inventedWithin returns the choices at or below a field that are neither a fixture's nor the base's.
func (s *searcher) inventedWithin(row specgen.Row, field *specgen.Field) []*specgen.Choice {
	return slices.DeleteFunc(row.Active(), func(c *specgen.Choice) bool {
		isWithin := c.Field == field || c.Field.Below(field)
		return !isWithin || c.Known || c == s.space.Base().Of(c.Field) && !c.Free
	})
}

func (s *searcher) notePassedOn(t *trial) {
	for _, f := range t.inside {
		isNoted := slices.ContainsFunc(s.passedOn, func(other passedOnFault) bool { return other.field == f.field })
		if f.Severity == lint.Error && t.offered() && !isNoted {
			s.passedOn = append(s.passedOn, f)
		}
	}
}

// reportPassedOn makes one warning of the faults within imported types.
func (s *searcher) reportPassedOn() {
	if len(s.passedOn) == 0 {
		return
	}
	defer s.budget.explain()()
	// The smallest value makes the plainest example.
	size := func(f passedOnFault) int { return fieldpath.Count(f.field.ValuesIn(s.space.Spec(f.row))) }
	first := slices.MinFunc(s.passedOn, func(a, b passedOnFault) int { return size(a) - size(b) })
	faultIn := func(row specgen.Row) int {
		return slices.IndexFunc(s.try(input{row: row}).inside, func(f passedOnFault) bool { return f.ID == first.ID })
	}
	suspects := slices.Concat(s.inventedWithin(first.row, first.field), s.space.Changes(first.row))
	culprits := s.space.Minimize(suspects, func(row specgen.Row) bool { return faultIn(row) >= 0 })
	w := &witness{searcher: s, input: input{row: first.row}}
	least := s.space.Base().With(culprits...)
	if faultIn(least) >= 0 {
		w.row = least
		first.Fault = s.try(w.input).inside[faultIn(least)].Fault
	}
	found := w.newFound(&first.Fault, culprits)
	found.Severity = lint.Warning
	found.gap = gapOfImported
	found.Remedy = fmt.Sprintf("%s is passed on unchanged, and its type allows more than the API server does: add the constraints that you need "+
		"where it is declared, or silence this line if an XR with such a value may fail to reconcile", first.field)
	for _, other := range s.passedOn {
		if other.field != first.field {
			found.Related = append(found.Related, lint.Related{Place: other.Place, Message: other.field.String() + " is passed on in the same way"})
		}
	}
	s.order = slices.Insert(s.order, 0, found)
}
