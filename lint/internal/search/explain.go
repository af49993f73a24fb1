package search

import (
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/simulate/specgen"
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
	w.culprits = culprits
	w.row = w.space.Base().With(culprits...)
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

// replace makes a choice the culprit for its field, if the fault survives that.
func (w *witness) replace(c *specgen.Choice) bool {
	others := slices.DeleteFunc(slices.Clone(w.culprits), func(old *specgen.Choice) bool { return old.Field == c.Field })
	return w.adopt(append(others, c))
}

// fault returns the witness's own.
func (w *witness) fault() *finding.Fault { return w.try(w.input).fault(w.id) }

// maxAttempts bounds how often a warning is shrunk again, to see whether it is an error too.
const maxAttempts = 3

// explain shrinks a fault and records it, unless it is recorded as grave as it can get.
// It returns the choices in the trial's row that are behind it.
func (s *searcher) explain(t *trial, f finding.Fault) []*specgen.Choice {
	defer s.budget.explain()()
	earlier := s.found[f.ID]
	changes := s.suspects(t, evidence{text: f.Message, line: finding.LineAt(f.Place), value: f.Value, resource: f.Resource})
	loose := s.knownLoose(t, f, changes)
	if loose != nil {
		return []*specgen.Choice{loose}
	}
	w := &witness{searcher: s, input: t.input, id: f.ID}
	if !w.shows(s.space.Base().With(changes...)) {
		return changes // the base has moved since
	}
	culprits := s.space.Minimize(changes, w.shows)
	if earlier != nil && earlier.byPresence && f.Fatal {
		s.avoidPresence(culprits)
	}
	if earlier != nil && (earlier.Severity.AtLeast(f.Severity) || earlier.attempts >= maxAttempts) {
		return culprits
	}
	if !w.adopt(culprits) {
		w.set(changes) // one change undoes what another does
	}
	w.simplify()
	plain := slices.Clone(w.culprits)
	found := w.describe()
	s.record(f.ID, found)
	if found.byPresence && f.Fatal {
		s.avoidPresence(plain)
	}
	active := t.row.Active()
	if slices.ContainsFunc(plain, func(c *specgen.Choice) bool { return !slices.Contains(active, c) }) {
		return culprits
	}
	return plain
}

// avoidPresence keeps later rows clear of the culprits of a fault that any free value shows.
func (s *searcher) avoidPresence(culprits []*specgen.Choice) {
	for i, c := range culprits {
		if !c.Free || !c.Field.Optional() {
			continue
		}
		for _, other := range c.Field.Choices[1:] {
			s.plan.Avoid(slices.Replace(slices.Clone(culprits), i, i+1, other))
		}
	}
}

// knownLoose returns the row's hostile choice for a field that is known to be too loose, if the fault is
// one more way to show that.
func (s *searcher) knownLoose(t *trial, f finding.Fault, changes []*specgen.Choice) *specgen.Choice {
	earlier := s.found[f.ID]
	if earlier == nil || earlier.loose == nil {
		return nil
	}
	c := t.row.Of(earlier.loose)
	if c.Hostile() && slices.Contains(changes, c) {
		return c
	}
	return nil
}

// record keeps a finding, unless a better one for its fault is known.
func (s *searcher) record(id finding.FaultID, found *Found) {
	earlier := s.found[id]
	switch {
	case earlier == nil:
		s.found[id] = found
		s.order = append(s.order, found)
	case !found.withheld && (earlier.withheld || !earlier.Severity.AtLeast(found.Severity)):
		found.attempts = earlier.attempts
		*earlier = *found
	}
	s.found[id].attempts++
}

// explainRest explains the faults that turned up on the way, in rows that nobody planned.
func (s *searcher) explainRest() {
	for len(s.unexplained) > 0 && s.budget.canExplain() && s.Run.Ctx.Err() == nil {
		t := s.unexplained[0]
		s.unexplained = s.unexplained[1:]
		for _, f := range t.faults {
			found := s.found[f.ID]
			if found == nil || found.mayBeError(t) {
				s.explain(t, f)
			} else {
				found.excludeToo(t, f)
			}
		}
	}
}

// mayBeError reports whether a trial shows the fault of a warning without a free value in its loose field.
func (f *Found) mayBeError(t *trial) bool {
	return f.loose != nil && f.attempts < maxAttempts && t.offered() && !t.row.Of(f.loose).Free
}

// simplify swaps each culprit for the plainest choice that still shows the fault.
func (w *witness) simplify() {
	for i := 0; i < len(w.culprits); i++ {
		c := w.culprits[i]
		f := c.Field
		base := w.space.Base()
		first := f.First()
		switch {
		case f.Parent != nil && w.row.Of(f.Parent) != base.Of(f.Parent) && !w.isRefusedValue(c) && w.swap(i, w.row.Of(f.Parent)):
			// The choice did no more than bring what is around it into being.
			i--
		case c.Kind == specgen.Literal || first == nil || first == c:
		case w.isRefusedValue(c) && w.proven[first] && c.Free:
		case first != base.Of(f) && w.swap(i, first):
		case c.Kind == specgen.Repeated && c.Shared == nil && w.swapForSharedField(i):
		case c.Count > 1 && (c.Kind == specgen.Items || c.Shared != nil) && w.shows(w.row.Second(c)):
			// It is the value of the second member that matters, not that there are two.
			w.set(w.space.Minimize(w.space.Changes(w.row.Second(c)), w.shows))
			i = -1
		case c.Free:
			w.swapForOffered(i)
		}
	}
	w.dropNumber()
	slices.SortStableFunc(w.culprits, func(a, b *specgen.Choice) int {
		return slices.Index(w.space.Fields, a.Field) - slices.Index(w.space.Fields, b.Field)
	})
	w.set(slices.Compact(w.culprits))
}

// isRefusedValue reports whether the fault is about the very text of a hostile choice.
func (w *witness) isRefusedValue(c *specgen.Choice) bool {
	text, _ := c.Value.(string)
	f := w.fault()
	return c.Hostile() && len(text) > 4 && !isMisshapen(f.Finding) && strings.Contains(f.Value+f.Path, text)
}

// swapForOffered replaces a free culprit by one of the first values that the schema offers, if that fails too.
func (w *witness) swapForOffered(i int) {
	tries := 3
	for _, c := range w.culprits[i].Field.Choices {
		if c.Free || c.Value == nil {
			continue
		}
		tries--
		if w.swap(i, c) || tries == 0 {
			return
		}
	}
}

// swapForSharedField replaces two equal items by two that share only one field, if that fails too.
func (w *witness) swapForSharedField(i int) bool {
	for _, c := range w.culprits[i].Field.Choices {
		if c.Shared != nil && w.swap(i, c) {
			return true
		}
	}
	return false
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
