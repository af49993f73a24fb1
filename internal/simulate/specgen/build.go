package specgen

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
)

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
			object[property.Name], _ = r.With(property.Choices[1]).build(property, variant, shared)
			if f.valid(object) {
				break
			}
			delete(object, property.Name)
		}
	}
	return object
}

// variant returns the nth value that differs from a choice's, as far as the field has so many.
func (f *Field) variant(c *Choice, n int) any {
	if n == 0 || f.Sampled {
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
		isScalar := size(value) == 0 && value != nil && reflect.TypeOf(value).Comparable()
		if isScalar && !seen[value] && f.valid(value) {
			values = append(values, value)
			seen[value] = true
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
	if c.Field.Sampled {
		return slices.DeleteFunc(slices.Clone(c.Field.Choices), func(other *Choice) bool { return other == c || !other.Free })
	}
	var others []*Choice
	// A text may be taken for a number. A number may be compared with a bound that lies among the first few.
	values := append(c.Field.others(c, 1), "1")
	if c.Kind == Number {
		values = append(c.Field.others(c, 2), int64(100))
	}
	for _, value := range values {
		if !reflect.DeepEqual(value, c.Value) && c.Field.valid(value) {
			others = append(others, c.Field.Exact(value))
		}
	}
	return others
}

func clone(value any) any { return runtime.DeepCopyJSONValue(value) }
