package specgen

import (
	"slices"

	"github.com/cuegate/cuegate/internal/renderer"
)

// Guard is what a row needs to enter one branch of the source.
type Guard []condition

// condition is a test, and the field that it is taken to be of.
type condition struct {
	renderer.Test
	field *Field
}

// Guards returns the hints' guards that test several fields of the space.
func (s *Space) Guards() []Guard {
	if s.options.Hints == nil {
		return nil
	}
	var guards []Guard
	for _, tests := range s.options.Hints.Guards {
		var guard Guard
		for _, test := range tests {
			field := s.fieldEndingIn(test.Path)
			if field != nil {
				guard = append(guard, condition{test, field})
			}
		}
		if len(guard) > 1 {
			guards = append(guards, guard)
		}
	}
	return guards
}

// fieldEndingIn returns the named field whose path ends most like some names, or nil unless there is just one.
func (s *Space) fieldEndingIn(names []string) *Field {
	var best []*Field
	longest := 1
	for _, f := range s.Fields {
		switch length := f.sharedEnd(names); {
		case length > longest:
			longest = length
			best = []*Field{f}
		case length == longest:
			best = append(best, f)
		}
	}
	if len(best) != 1 {
		return nil
	}
	return best[0]
}

func (f *Field) isNamed() bool { return f.Parent != nil && f.Parent.member == nil }

// sharedEnd counts the last of some names that lead to a named field.
func (f *Field) sharedEnd(names []string) int {
	if !f.isNamed() {
		return 0
	}
	count := 0
	for at := f; at != nil && count < len(names); at = at.Parent {
		if at.Parent != nil && !at.isNamed() {
			continue
		}
		if at.Name != names[len(names)-1-count] {
			break
		}
		count++
	}
	return count
}

// Holds reports whether a row enters the branch.
func (g Guard) Holds(row Row) bool {
	return !slices.ContainsFunc(g, func(c condition) bool { return !c.holdsIn(row) })
}

// Enter returns a row with the changes that make it enter the branch, or nil where none do.
func (g Guard) Enter(row Row) Row {
	for _, c := range g {
		if c.holdsIn(row) {
			continue
		}
		i := slices.IndexFunc(c.field.Choices, func(choice *Choice) bool { return choice.role < hostile && c.holds(choice) })
		if i < 0 {
			return nil
		}
		row = row.With(c.field.Choices[i])
	}
	if !g.Holds(row) {
		return nil
	}
	return row
}

func (c condition) holdsIn(row Row) bool {
	for around := c.field.Parent; around != nil; around = around.Parent {
		if !row.Of(around).opens() {
			return c.Op == renderer.Unset || c.Op == renderer.Falsy
		}
	}
	return c.holds(row.Of(c.field))
}

func (c condition) holds(choice *Choice) bool {
	given := choice.Given()
	number, isNumber := Float(given)
	if isNumber {
		given = number
	}
	limit, _ := c.Value.(float64)
	switch c.Op {
	case renderer.Equal:
		return given == c.Value
	case renderer.Less:
		return isNumber && number < limit
	case renderer.Greater:
		return isNumber && number > limit
	case renderer.Set:
		return given != nil || choice.Kind != Absent && choice.Kind != Null
	case renderer.Truthy:
		return choice.opens() || size(given) > 0 || isTruthyScalar(given)
	}
	opposite := c
	opposite.Op = c.Op.Opposite()
	return !opposite.holds(choice)
}

func isTruthyScalar(value any) bool {
	switch value.(type) {
	case string, float64, bool:
		return value != "" && value != 0.0 && value != false
	}
	return false
}
