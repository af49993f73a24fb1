package specgen

import (
	"maps"
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Row has a choice for each of a space's fields. Methods never change their receiver.
type Row []*Choice

// Of returns the choice for a field.
func (r Row) Of(f *Field) *Choice { return r[f.index] }

// Context returns the row's context, below Options.Contexts.
func (r Row) Context() int { return r[0].Value.(int) }

// With returns the row with other choices, and with the fields around them present.
func (r Row) With(choices ...*Choice) Row {
	row := slices.Clone(r)
	for _, c := range choices {
		row[c.Field.index] = c
		for f := c.Field.Parent; f != nil; f = f.Parent {
			if i := slices.IndexFunc(f.Choices, (*Choice).opens); i >= 0 && !row.Of(f).opens() {
				row[f.index] = f.Choices[i]
			}
		}
	}
	return row
}

// Active returns the choices that show in the row's spec, absent fields included.
func (r Row) Active() []*Choice {
	var active []*Choice
	open := make([]bool, len(r))
	for i, c := range r {
		if parent := c.Field.Parent; parent == nil || open[parent.index] {
			active, open[i] = append(active, c), c.opens()
		}
	}
	return active
}

// Leaf is a scalar in a spec: the first of its field, or the default that stands in for it.
type Leaf struct {
	Choice *Choice
	Value  any
}

// Leaves returns the scalars and the map keys that a row gives the transform.
func (r Row) Leaves() []Leaf {
	var leaves []Leaf
	for _, c := range r.Active()[1:] {
		if c.Value != nil {
			leaves = append(leaves, Leaf{c, c.Value})
		} else if c.Kind == Absent && c.Field.Default != nil && c.Field.scalar() {
			leaves = append(leaves, Leaf{c, c.Field.Default})
		}
	}
	return leaves
}

// Like returns the row that comes closest to a spec. Of a collection it keeps the first member.
func (s *Space) Like(spec Object, context int) Row {
	row := slices.Clone(s.base)
	row[0] = s.Fields[0].Choices[context]
	row.match(s.root, spec, true)
	return row
}

func (r Row) match(f *Field, value any, present bool) {
	pick := func(wanted func(*Choice) bool) {
		if i := slices.IndexFunc(f.Choices, wanted); i >= 0 {
			r[f.index] = f.Choices[i]
		}
	}
	absent := func(c *Choice) bool { return c.Kind == Absent }
	switch {
	case !present || value == nil || f.Default != nil && f.properties == nil && reflect.DeepEqual(value, f.Default):
		pick(absent)
	case f.member != nil:
		pick(func(c *Choice) bool { return c.Kind == Items && c.Count >= min(size(value), 1) })
		first := fieldpath.Path{}.Index(0)
		if entries, _ := value.(Object); len(entries) > 0 {
			first = fieldpath.New(slices.Min(slices.Collect(maps.Keys(entries))))
			r.match(f.key, first[0].Key, true)
		}
		if member, ok := first.Get(value); ok {
			r.match(f.member, member, true)
		}
	case slices.ContainsFunc(f.Choices, (*Choice).opens):
		pick((*Choice).opens)
		for _, property := range f.properties {
			member, ok := fieldpath.New(property.Name).Get(value)
			r.match(property, member, ok)
		}
	default:
		r[f.index] = f.Exact(value)
	}
}

// Second returns the row in which a collection holds only what is now its second member.
func (r Row) Second(collection *Choice) Row {
	row := r.With(&Choice{Field: collection.Field, Kind: Items, Count: 1})
	for _, leaf := range r.Leaves() {
		if c := leaf.Choice; c.Value != nil && c.Field.Below(collection.Field) && c.Field != collection.Shared {
			row[c.Field.index] = c.Field.Exact(c.Field.variant(c, 1))
		}
	}
	return row
}
