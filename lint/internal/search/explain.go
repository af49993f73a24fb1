package search

import (
	"slices"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// witness is an input that shows a fault, on its way to being the smallest.
type witness struct {
	*searcher
	input
	id finding.FaultID
	// culprits are the changes to the base that the fault needs.
	culprits []*specgen.Choice
}

// shows reports whether the fault is still there with another row.
func (w *witness) shows(row specgen.Row) bool { return w.try(w.with(row)).fault(w.id) != nil }

// passes reports whether another row is rendered, and free of the fault.
func (w *witness) passes(row specgen.Row) bool {
	t := w.try(w.with(row))
	return t.refusal == nil && !slices.ContainsFunc(t.faults, func(f finding.Fault) bool { return f.Fatal || f.ID == w.id })
}

func (w *witness) set(culprits []*specgen.Choice) {
	w.culprits, w.row = culprits, w.space.Base().With(culprits...)
}

// adopt takes other culprits, if they show the fault too.
func (w *witness) adopt(culprits []*specgen.Choice) bool {
	if !w.shows(w.space.Base().With(culprits...)) {
		return false
	}
	w.set(culprits)
	return true
}

// swap replaces a culprit, if the fault survives that.
func (w *witness) swap(i int, c *specgen.Choice) bool {
	return w.adopt(slices.Replace(slices.Clone(w.culprits), i, i+1, c))
}

// mostAttempts bounds how often a warning is shrunk again, to see whether it is an error too.
const mostAttempts = 3

// explain shrinks a fault and records it, unless it is recorded as grave as it can get.
// It returns the choices in the trial's row that are behind it.
func (s *searcher) explain(t *trial, f finding.Fault) []*specgen.Choice {
	before, explaining := s.spent, s.spentExplaining
	earlier := s.found[f.ID]
	changes := s.suspects(t, f.Message+" "+f.Value)
	if earlier != nil && earlier.loose != nil {
		// The field is known to be too loose, and this is one more way to show it.
		if c := t.row.Of(earlier.loose); c.Hostile() && slices.Contains(changes, c) {
			return []*specgen.Choice{c}
		}
	}
	w := &witness{searcher: s, input: t.input, id: f.ID}
	if !w.shows(s.space.Base().With(changes...)) {
		return changes // the base has moved since
	}
	culprits := s.space.Minimize(changes, w.shows)
	if earlier != nil && (earlier.Severity.AtLeast(f.Severity) || earlier.attempts >= mostAttempts) {
		return culprits
	}
	w.set(culprits)
	w.simplify()
	plain := slices.Clone(w.culprits)
	found := w.describe()
	switch {
	case earlier == nil:
		s.found[f.ID], s.order = found, append(s.order, found)
	case earlier.withheld && !found.withheld || !found.withheld && !earlier.Severity.AtLeast(found.Severity):
		found.attempts = earlier.attempts
		*earlier = *found
	}
	s.found[f.ID].attempts++
	s.spentExplaining = explaining + s.spent - before
	if active := t.row.Active(); !slices.ContainsFunc(plain, func(c *specgen.Choice) bool { return !slices.Contains(active, c) }) {
		return plain
	}
	return culprits
}

// explainRest explains the faults that turned up on the way, in rows that nobody planned.
func (s *searcher) explainRest() {
	for len(s.unexplained) > 0 && s.spentExplaining < s.limits.explaining && s.Run.Ctx.Err() == nil {
		t := s.unexplained[0]
		s.unexplained = s.unexplained[1:]
		for _, f := range t.faults {
			if found := s.found[f.ID]; found == nil || found.loose != nil && found.attempts < mostAttempts && t.offered() && !t.row.Of(found.loose).Free {
				s.explain(t, f)
			}
		}
	}
}

// offered reports whether a fault of the input can be an error at all.
func (in input) offered() bool { return in.name == "" && !in.life }

// simplify swaps each culprit for the plainest choice that still shows the fault.
func (w *witness) simplify() {
	for i := 0; i < len(w.culprits); i++ {
		c := w.culprits[i]
		f := c.Field
		switch first := slices.IndexFunc(f.Choices, func(c *specgen.Choice) bool { return c.Value != nil || c.Count == 1 }); {
		case f.Parent != nil && w.row.Of(f.Parent) != w.space.Base().Of(f.Parent) && w.swap(i, w.row.Of(f.Parent)):
			// The choice did no more than bring what is around it into being.
			i--
		case c.Kind == specgen.Literal || first < 0 || f.Choices[first] == c:
		case f.Choices[first] != w.space.Base().Of(f) && w.swap(i, f.Choices[first]):
		case c.Count > 1 && (c.Kind == specgen.Items || c.Shared != nil) && w.shows(w.row.Second(c)):
			// It is the value of the second member that matters, not that there are two.
			w.set(w.space.Minimize(w.space.Changes(w.row.Second(c)), w.shows))
			i = -1
		case c.Free:
			offered := slices.DeleteFunc(slices.Clone(f.Choices), func(c *specgen.Choice) bool { return c.Free || c.Value == nil })
			_ = slices.ContainsFunc(offered[:min(3, len(offered))], func(c *specgen.Choice) bool { return w.swap(i, c) })
		}
	}
	w.dropNumber()
	slices.SortStableFunc(w.culprits, func(a, b *specgen.Choice) int {
		return slices.Index(w.space.Fields, a.Field) - slices.Index(w.space.Fields, b.Field)
	})
	w.set(slices.Compact(w.culprits))
}

// dropNumber looks for one number at a bound that does what two did together.
func (w *witness) dropNumber() {
	isNumber := func(c *specgen.Choice) bool { return c.Kind == specgen.Number }
	rest := slices.DeleteFunc(slices.Clone(w.culprits), isNumber)
	if len(w.culprits)-len(rest) != 2 {
		return
	}
	for _, c := range w.culprits {
		for _, bound := range c.Field.Bounds() {
			if w.adopt(append(slices.Clip(rest), bound)) {
				return
			}
		}
	}
}

// loose returns a choice that the fault depends on and that the schema does not offer, or nil.
func (w *witness) loose() *specgen.Choice {
	active := w.row.Active()
	for _, c := range slices.Concat(w.culprits, active) {
		// Beyond the second member of a collection, nobody has looked at the values.
		many := slices.ContainsFunc(w.culprits, func(around *specgen.Choice) bool { return around.Count > 2 && c.Field.Below(around.Field) })
		if c.Free && (many || (!c.Known || slices.Contains(w.culprits, c)) && w.matters(c)) {
			return c
		}
	}
	return nil
}

// matters reports whether a free value has a part in the fault, or any other would do as well.
func (w *witness) matters(c *specgen.Choice) bool {
	own := w.try(w.input).fault(w.id)
	repeated := slices.ContainsFunc(w.culprits, func(around *specgen.Choice) bool { return around.Count == 2 && c.Field.Below(around.Field) })
	if repeated && slices.ContainsFunc(c.Others(), func(other *specgen.Choice) bool { return w.shows(w.row.With(other)) }) {
		return false
	}
	alike := 0
	for _, other := range c.Others() {
		t := w.try(w.with(w.row.With(other)))
		switch f := t.fault(w.id); {
		case f == nil && t.refusal == nil && !slices.ContainsFunc(t.faults, func(f finding.Fault) bool { return f.Severity == lint.Error }):
			return true
		case f == nil:
			// Another fault hides this one.
		// The same failure of two texts to find a branch does not show that a third would fail too.
		case f.Value != own.Value || f.Message != own.Message || f.Fatal && f.Code == renderer.NoValue:
			return true
		default:
			alike++
		}
	}
	return alike == 0 && !c.Known
}

// absentee returns a field that the witness leaves out and whose presence would mend it, or nil.
func (w *witness) absentee(f *finding.Fault) *specgen.Choice {
	line := lineAt(f.Place)
	var absent []*specgen.Choice
	for _, c := range w.row.Active() {
		empty := c.Kind == specgen.Absent && c.Field.Default == nil || isEmpty(c)
		if empty && !slices.Contains(w.culprits, c) && mentions(line+" "+f.Message, c.Field.Name) {
			absent = append(absent, c)
		}
	}
	for _, c := range absent[:min(4, len(absent))] {
		present := slices.IndexFunc(c.Field.Choices, func(c *specgen.Choice) bool { return c.Value != nil || c.Count > 0 || c.Kind == specgen.Present })
		if present >= 0 && w.passes(w.row.With(c.Field.Choices[present])) {
			return c
		}
	}
	return nil
}

// elsewhere reports whether another fixture's environment and required objects mend the fault.
func (w *witness) elsewhere() bool {
	return slices.ContainsFunc(w.space.Fields[0].Choices, func(c *specgen.Choice) bool { return w.passes(w.row.With(c)) })
}
