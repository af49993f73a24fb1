package search

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// evidence is what a fault or a refusal tells about its cause. Any part may be "".
type evidence struct {
	// text is the message, and line the author's that it points at.
	text, line string
	// value is the one that was refused, and resource the key of its object.
	value, resource string
}

// suspects returns the row's changes, those first that are likeliest to be behind a fault.
// Shrinking takes one render where the first is the culprit, and several for each wrong guess.
func (s *searcher) suspects(t *trial, e evidence) []*specgen.Choice {
	ranks := map[*specgen.Choice]int{}
	changes := s.space.Changes(t.row)
	for _, c := range changes {
		ranks[c] = s.suspicion(c, e)
	}
	slices.SortStableFunc(changes, func(a, b *specgen.Choice) int { return ranks[b] - ranks[a] })
	return changes
}

func (s *searcher) suspicion(c *specgen.Choice, e evidence) int {
	// Shrinking tries the last suspect least often.
	if s.isLargeCount(c) {
		return -1
	}
	f := c.Field
	text, _ := c.Value.(string)
	parent := ""
	if f.Parent != nil {
		parent = f.Parent.Name
	}
	clues := []struct {
		weight int
		holds  bool
	}{
		{4, s.seen.brings(c, e.resource)},
		{3, mentions(e.line, f.Name)},
		{3, mentions(e.text, f.Name)},
		{2, len(text) > 2 && strings.Contains(e.text+e.value, text[:min(len(text), 40)])},
		{2, c.Value != nil && e.value != "" && e.value == fmt.Sprint(c.Value)},
		{2, parent != f.Name && mentions(e.line+" "+e.text, parent)},
		{2, !s.proven[c]},
		{2, !s.proven[c] && c.Kind == specgen.Repeated},
		{1, c.Hostile()},
		{1, c.Kind == specgen.Literal && s.hints.Of(f.Name).Branches},
	}
	total := 0
	for _, clue := range clues {
		if clue.holds {
			total += clue.weight
		}
	}
	return total
}

// mentions reports whether a text has a field's name as a word, in any case.
func mentions(text, name string) bool {
	if name == "" || name == "spec" {
		return false
	}
	isLetter := func(b byte) bool { return b == '_' || b >= '0' && b <= '9' || b >= 'a' && b <= 'z' }
	text = " " + strings.ToLower(text) + " "
	name = strings.ToLower(name)
	for from := 1; ; {
		i := strings.Index(text[from:len(text)-1], name)
		if i < 0 {
			return false
		}
		start := from + i
		if !isLetter(text[start-1]) && !isLetter(text[start+len(name)]) {
			return true
		}
		from = start + 1
	}
}
