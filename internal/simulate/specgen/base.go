package specgen

import "slices"

// Base returns the row that others are told from: the emptiest, unless Rebase gave another.
func (s *Space) Base() Row { return s.base }

// Rebase is for a schema whose emptiest spec is of no use, because it is refused or fails. It
// looks for the least change that is good: towards one of the rows, or else in one field.
func (s *Space) Rebase(towards []Row, good func(Row) bool) bool {
	const maxTries = 24
	var choices []*Choice
	for _, f := range s.Fields {
		choices = append(choices, f.Choices[1:]...)
	}
	slices.SortStableFunc(choices, func(a, b *Choice) int { return int(max(a.role, extreme) - max(b.role, extreme)) })
	for _, c := range choices {
		if c.role < hostile && len(towards) < maxTries {
			towards = append(slices.Clip(towards), s.base.With(c))
		}
	}
	i := slices.IndexFunc(towards, good)
	if i >= 0 {
		s.base = s.base.With(s.Minimize(s.Changes(towards[i]), good)...)
	}
	return i >= 0
}

// Changes returns the row's active choices that differ from the base.
func (s *Space) Changes(row Row) []*Choice {
	return slices.DeleteFunc(row.Active(), func(c *Choice) bool { return s.base.Of(c.Field) == c })
}

// Minimize returns those of the choices without which a property of the base with all of them
// no longer holds. Earlier choices are kept over later ones. It asks about k·log(n) rows.
func (s *Space) Minimize(choices []*Choice, holds func(Row) bool) []*Choice {
	var needed []*Choice
	for len(choices) > 0 && !holds(s.base.With(needed...)) {
		// The shortest prefix that completes needed ends in a choice that is needed too.
		low := 1
		high := len(choices)
		for low < high {
			middle := max(low, min((low+high)/2, 2*low-2))
			if holds(s.base.With(slices.Concat(needed, choices[:middle])...)) {
				high = middle
			} else {
				low = middle + 1
			}
		}
		needed = append(needed, choices[low-1])
		choices = choices[:low-1]
	}
	slices.SortFunc(needed, func(a, b *Choice) int { return a.Field.index - b.Field.index })
	return needed
}
