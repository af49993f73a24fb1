package generate

import (
	"maps"
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/fieldpath"
)

// Row has a choice for each of a space's fields. Methods never change their receiver.
type Row []*Choice

// Base returns the row that others are told from: the emptiest, unless Rebase gave another.
func (s *Space) Base() Row { return s.base }

// Rebase is for a schema whose emptiest spec is of no use, because it is refused or fails. It
// looks for the least change that is good: towards one of the rows, or else in one field.
func (s *Space) Rebase(towards []Row, good func(Row) bool) bool {
	const mostTries = 24
	for _, f := range s.Fields {
		for _, c := range f.Choices[1:] {
			if c.role <= extreme && len(towards) < mostTries {
				towards = append(slices.Clip(towards), s.base.With(c))
			}
		}
	}
	i := slices.IndexFunc(towards, good)
	if i >= 0 {
		s.base = s.base.With(s.Minimize(s.Changes(towards[i]), good)...)
	}
	return i >= 0
}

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
		low, high := 1, len(choices)
		for low < high {
			if middle := max(low, min((low+high)/2, 2*low-1)); holds(s.base.With(slices.Concat(needed, choices[:middle])...)) {
				high = middle
			} else {
				low = middle + 1
			}
		}
		needed, choices = append(needed, choices[low-1]), choices[:low-1]
	}
	slices.SortFunc(needed, func(a, b *Choice) int { return a.Field.index - b.Field.index })
	return needed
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

// Spec returns the spec of a row. It shares no map with any other.
func (s *Space) Spec(row Row) Object {
	value, _ := row.build(s.root, 0, nil)
	spec, _ := value.(Object)
	return spec
}

// build returns a field's value. Above variant 0 its scalars are others, except within shared.
func (r Row) build(f *Field, variant int, shared *Field) (value any, present bool) {
	c := r.Of(f)
	if f == shared {
		variant = 0
	}
	switch c.Kind {
	case Absent:
		return nil, false
	case Null:
		return nil, true
	case Present:
		object := r.buildObject(f, variant, shared)
		return object, len(object) > 0 || f.Default == nil || f.Parent != nil && f.Parent.member == f
	case Items, Repeated:
		return r.buildMembers(c, variant), true
	}
	return f.variant(c, variant), true
}

func (r Row) buildMembers(c *Choice, variant int) any {
	f := c.Field
	items, entries := []any{}, Object{}
	for i := range c.Count {
		if c.Kind == Repeated && c.Shared == nil && i == 1 {
			i = 0
		}
		if member, ok := r.build(f.member, variant*c.Count+i, c.Shared); ok && f.IsMap() {
			key, _ := f.key.variant(r.Of(f.key), i).(string)
			entries[key] = member
		} else if ok {
			items = append(items, member)
		}
	}
	if f.IsMap() {
		return entries
	}
	return items
}

func (r Row) buildObject(f *Field, variant int, shared *Field) Object {
	object := Object{}
	for _, property := range f.properties {
		if value, ok := r.build(property, variant, shared); ok {
			object[property.Name] = value
		}
	}
	if schema := f.Schema; len(schema.OneOf)+len(schema.AnyOf)+len(schema.AllOf) == 0 && schema.MinProperties == nil || f.valid(object) {
		return object
	}
	// A struct that demands one of its optional fields gets the first that will do.
	for _, property := range f.properties {
		if _, set := object[property.Name]; !set && len(property.Choices) > 1 {
			if object[property.Name], _ = r.With(property.Choices[1]).build(property, variant, shared); f.valid(object) {
				break
			}
			delete(object, property.Name)
		}
	}
	return object
}

// variant returns the nth value that differs from a choice's, as far as the field has so many.
func (f *Field) variant(c *Choice, n int) any {
	if n == 0 {
		return clone(c.Value)
	}
	others := f.others(c, n)
	if len(others) < n {
		others = append(others, c.Value)
	}
	return clone(others[(n-1)%len(others)])
}

// others returns up to n ordinary values that differ from a choice's and from each other.
func (f *Field) others(c *Choice, n int) []any {
	f.spares.Do(func() { f.spare = f.spareValues() })
	others := make([]any, 0, min(n, len(f.spare)))
	for _, value := range f.spare {
		if len(others) < n && !reflect.DeepEqual(value, c.Value) {
			others = append(others, value)
		}
	}
	return others
}

// spareValues lists distinct values, the least surprising first.
func (f *Field) spareValues() []any {
	var values []any
	seen := map[any]bool{}
	add := func(value any) {
		if size(value) == 0 && value != nil && reflect.TypeOf(value).Comparable() && !seen[value] && f.valid(value) {
			values, seen[value] = append(values, value), true
		}
	}
	for _, value := range f.known {
		add(value)
	}
	for _, c := range f.Choices {
		if c.Kind == Literal {
			add(c.Value)
		}
	}
	count := len(words) + 1
	for p := f.Parent; p != nil; p = p.Parent {
		for _, c := range p.Choices {
			count = max(count, c.Count+1)
		}
	}
	for _, a := range alternatives(f.Schema) {
		low, high := a.bounds()
		for i := 0; i < count && len(a.enum) == 0; i++ {
			if a.typ == "string" {
				for _, text := range a.draw(plainStyle(i)) {
					add(text)
				}
			} else {
				add(FromFloat(a.round(max(min(1, high-float64(count)*a.step()), low) + float64(i)*max(1, a.step()))))
			}
		}
	}
	for _, c := range f.Choices {
		if c.role < hostile {
			add(c.Value)
		}
	}
	return values
}

// Others returns a few choices that a free one can be swapped for, to see whether its value matters.
func (c *Choice) Others() []*Choice {
	var others []*Choice
	for _, value := range append(c.Field.others(c, 2), "1", int64(100)) {
		if !reflect.DeepEqual(value, c.Value) && c.Field.valid(value) {
			others = append(others, c.Field.Exact(value))
		}
	}
	return others
}

func clone(value any) any {
	if object, ok := value.(Object); ok {
		return maps.Clone(object)
	}
	return value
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
