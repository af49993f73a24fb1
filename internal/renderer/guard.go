package renderer

import (
	"reflect"
	"slices"
)

// Guard is the tests that all hold within a branch of the source, those of the branches around it included.
// It leaves out the tests that are not understood.
type Guard []Test

// Test is a condition on one field.
type Test struct {
	// Path is the last names on the way to the field, without list indexes.
	Path []string
	Op   Op
	// Value is the string, float64 or bool that the field is compared with.
	Value any
}

// Op says what a Test asks of its field.
type Op int

// The operators.
const (
	Equal Op = iota
	Unequal
	Less
	AtLeast
	Greater
	AtMost
	Set
	Unset
	// Truthy is a value other than false, 0 and what is empty.
	Truthy
	Falsy
)

var opposites = map[Op]Op{
	Equal: Unequal, Unequal: Equal,
	Less: AtLeast, AtLeast: Less,
	Greater: AtMost, AtMost: Greater,
	Set: Unset, Unset: Set,
	Truthy: Falsy, Falsy: Truthy,
}

// Opposite returns the operator that holds where this one does not.
func (op Op) Opposite() Op { return opposites[op] }

// Negated returns what holds where a guard does not. Of several tests it is enough that the first fails.
func (g Guard) Negated() Guard {
	if len(g) == 0 {
		return nil
	}
	first := g[0]
	first.Op = first.Op.Opposite()
	return Guard{first}
}

// maxGuards keeps generated source from making the list long.
const maxGuards = 256

// AddGuard notes a branch. Any combination of values enters one that has a single test.
func (h *Hints) AddGuard(g Guard) {
	isKnown := slices.ContainsFunc(h.Guards, func(other Guard) bool { return reflect.DeepEqual(g, other) })
	if len(g) > 1 && !isKnown && len(h.Guards) < maxGuards {
		h.Guards = append(h.Guards, g)
	}
}
