package specgen

import "slices"

// Avoid keeps later rows from holding all of the choices at once.
func (p *Plan) Avoid(choices []*Choice) {
	for _, c := range choices {
		p.banned[c] = append(p.banned[c], choices)
	}
}

// AvoidAbove keeps later rows from giving one field a greater number than another.
func (p *Plan) AvoidAbove(lower, upper *Field) {
	for _, a := range lower.Choices {
		for _, b := range upper.Choices {
			low, hasLow := Float(a.Given())
			high, hasHigh := Float(b.Given())
			if hasLow && hasHigh && low > high {
				p.Avoid([]*Choice{a, b})
			}
		}
	}
}

// Avoids reports whether a row holds what is to be avoided, or lacks what one of its choices needs.
func (p *Plan) Avoids(row Row) bool {
	active := map[*Choice]bool{}
	for _, c := range row.Active() {
		active[c] = true
	}
	isInactive := func(c *Choice) bool { return !active[c] }
	isHeld := func(set []*Choice) bool { return !slices.ContainsFunc(set, isInactive) }
	isUnmet := func(need companion) bool { return !need.metBy(row.Of(need.Field)) }
	for c := range active {
		if slices.ContainsFunc(p.banned[c], isHeld) || slices.ContainsFunc(p.needs[c], isUnmet) {
			return true
		}
	}
	return false
}

// companion is a choice without which another is refused: the setting of a switch, or the tag of a field.
type companion struct {
	*Choice
	// anyValue says that the field only has to be there.
	anyValue bool
}

func (c companion) metBy(chosen *Choice) bool {
	return chosen == c.Choice || c.anyValue && chosen.Kind != Absent && chosen.Kind != Null
}

// Complete adds to a row the companions that its choices are known to need, where it leaves their fields as the base has them.
func (p *Plan) Complete(row Row) Row {
	waiting := p.space.Changes(row)
	for i := 0; i < len(waiting); i++ {
		for _, need := range p.needs[waiting[i]] {
			chosen := row.Of(need.Field)
			if chosen == p.space.base.Of(need.Field) && !need.metBy(chosen) {
				row = row.With(need.Choice)
				waiting = append(waiting, need.Choice)
			}
		}
	}
	return row
}

// Refusal says why a row is refused: it reports whether the reason names a field. It is nil for a row that is accepted.
type Refusal func(*Field) bool

// Refuse is Avoid for choices that a rule refuses. One that is refused only for want of others is
// given those companions from now on. To find them, at most tries rows are put to ask.
func (p *Plan) Refuse(choices []*Choice, tries int, ask func(Row) Refusal) {
	if len(choices) != 1 || p.needs[choices[0]] != nil {
		p.Avoid(choices)
		return
	}
	c := choices[0]
	search := &companionSearch{space: p.space, culprit: c, tries: tries, ask: ask}
	found, tag := search.run()
	if found == nil {
		p.Avoid(choices)
		return
	}
	p.needs[c] = found
	// A field that only one tag allows needs that tag whatever its value.
	if tag != nil && tag.Kind == Literal && c.Field.Optional() && c.Kind != Literal {
		for _, other := range c.Field.Choices[1:] {
			p.needs[other] = found
		}
	}
}

// companionSearch looks for the least change beside one choice with which a row is accepted.
type companionSearch struct {
	space   *Space
	culprit *Choice
	tries   int
	ask     func(Row) Refusal
}

// run returns the companions, or nil. tag is the one among them that sets another field to a certain value, if any does.
func (s *companionSearch) run() (found []companion, tag *Choice) {
	row := s.space.base.With(s.culprit)
	why := s.ask(row)
	if why == nil {
		return nil, nil
	}
	if found, ok := s.supply(row, nil); ok {
		return found, nil
	}
	for _, other := range s.candidates(why) {
		exact := companion{Choice: other, anyValue: other.Field.Optional() && other.Kind != Literal}
		if found, ok := s.supply(row.With(other), []companion{exact}); ok {
			return found, other
		}
	}
	return nil, nil
}

// candidates returns the telling choices of the fields that a refusal names, and then the tags beside the culprit.
func (s *companionSearch) candidates(why Refusal) []*Choice {
	var named, tags []*Choice
	for _, f := range s.space.Fields[1:] {
		if f == s.culprit.Field || s.culprit.Field.Below(f) {
			continue
		}
		isNamed := why(f)
		for _, c := range f.Choices {
			switch {
			case c == s.space.base.Of(f):
			case isNamed && c.role <= extreme:
				named = append(named, c)
			case c.Kind == Literal && s.culprit.Field.Below(f.Parent):
				tags = append(tags, c)
			}
		}
	}
	// The nearest tag is the likeliest.
	slices.SortStableFunc(tags, func(a, b *Choice) int { return len(b.Field.Path) - len(a.Field.Path) })
	return append(named, tags...)
}

// supply adds the optional fields that a refusal names, or takes them away, until the row is accepted.
func (s *companionSearch) supply(row Row, found []companion) ([]companion, bool) {
	for s.tries > 0 {
		s.tries--
		why := s.ask(row)
		if why == nil {
			return found, true
		}
		before := len(found)
		for _, c := range row.Active()[1:] {
			f := c.Field
			settled := f == s.culprit.Field || s.culprit.Field.Below(f) ||
				slices.ContainsFunc(found, func(other companion) bool { return other.Field == f || other.Field.Below(f) })
			if settled || !f.Optional() || f.First() == nil || !why(f) {
				continue
			}
			next := companion{Choice: f.Choices[0]}
			if c.Kind == Absent {
				next = companion{Choice: f.First(), anyValue: true}
			}
			found = append(found, next)
			row = row.With(next.Choice)
		}
		if len(found) == before {
			break
		}
	}
	return nil, false
}
