package specgen

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Field is a place in a spec. All the items of a list are one Field, and so are a map's keys,
// and its values.
type Field struct {
	// Name is that of the nearest named field.
	Name string
	// Path starts with spec. It has index 0 for any item, and the key * for any entry.
	Path   fieldpath.Path
	Parent *Field
	Schema *props
	// IsKey marks the keys of a map.
	IsKey   bool
	Choices []*Choice
	// Unlisted holds the values of a long enum that are left out of Choices.
	Unlisted []*Choice
	// Sampled marks a field whose choices are a few whole values, so that no fields lie below it.
	Sampled bool
	// Default is the schema's, or nil.
	Default any

	index       int
	properties  []*Field
	key, member *Field
	// known holds the field's values in the seeds.
	known []any
	valid func(any) bool
	// spare holds values for the members of a collection after the first.
	spare  []any
	spares sync.Once
}

func (f *Field) scalar() bool { return f.member == nil && !f.Sampled && f.Schema.Type != "object" }

// nested reports whether the field lies within three collections or more.
func (f *Field) nested() bool { return strings.Count(f.String(), "*") >= 3 }

// IsMap reports whether the field's members have keys.
func (f *Field) IsMap() bool { return f.key != nil }

// isSetting reports whether the field is the value for a key that the user chooses, in a map or in a list of pairs.
func (f *Field) isSetting() bool {
	around := f.Parent
	if around.IsMap() {
		return !f.IsKey
	}
	return f.Name == "value" && around.Parent != nil && around.Parent.Schema.Type == "array"
}

// Below reports whether the field lies within another.
func (f *Field) Below(other *Field) bool {
	for p := f.Parent; p != nil; p = p.Parent {
		if p == other {
			return true
		}
	}
	return false
}

// String names the field as spec.ports[*].name.
func (f *Field) String() string { return wildcards.Replace(f.Path.String()) }

var wildcards = strings.NewReplacer("[0]", "[*]", `["*"]`, ".*")

// Admits reports whether the field's own schema admits a value.
func (f *Field) Admits(value any) bool { return f.valid(value) }

// Kind says what a Choice does with its field.
type Kind int

// The kinds of choice.
const (
	// Absent leaves the field out, or to its default.
	Absent Kind = iota
	Null
	// Present is an object, with whatever its fields choose.
	Present
	// Items is a list or a map of Count distinct members.
	Items
	// Repeated is a list of two items that are equal, or equal in the field Shared.
	Repeated
	// Literal is a boolean, an enum's value or a context.
	Literal
	Number
	Text
	// Long is text that was picked for its length.
	Long
	// Opaque is a value for a field that has no type, or is sampled.
	Opaque
)

// role says how thoroughly a choice is combined with others. Lower is more.
type role int

const (
	// toggle may decide which branches run: a boolean, an enum's value, presence.
	toggle role = iota
	// extreme is a bound, or a value that the transform compares with.
	extreme
	ordinary
	// extra is tried once.
	extra
	// rare is tried where a row has room for it, or the budget has.
	rare
	// hostile is likely to break something, so it is kept from hiding what other choices do.
	hostile
	// costly may make a render large, and is only tried alone.
	costly
)

// Choice is one value of one field.
type Choice struct {
	Field  *Field
	Kind   Kind
	Value  any
	Count  int
	Shared *Field
	// Free marks what the schema admits without offering it: text that no pattern describes,
	// a number with no stated bound beyond it.
	Free bool
	// Known marks a value that a seed has.
	Known bool

	id   int
	role role
	// style is how Long text was drawn.
	style style
}

// opens reports whether the fields below the choice's have a value.
func (c *Choice) opens() bool {
	return c.Kind == Present || c.Kind == Repeated || c.Kind == Items && c.Count > 0
}

// Hostile reports whether the choice was made to break what takes it unchecked.
func (c *Choice) Hostile() bool { return c.role == hostile }

// Given returns the value that the renderer gets for the choice: its own, or the default. It may be nil.
func (c *Choice) Given() any {
	if c.Kind == Absent {
		return c.Field.Default
	}
	return c.Value
}

// Optional reports whether the field can be left without any value.
func (f *Field) Optional() bool { return f.Default == nil && f.Choices[0].Kind == Absent }

// First returns the plainest choice that gives the field a value, or nil.
func (f *Field) First() *Choice {
	for _, c := range f.Choices {
		if c.opens() || c.Value != nil && (!f.Sampled || size(c.Value) > 0) {
			return c
		}
	}
	return nil
}

// ValuesIn returns the values that a spec has for the field: one for each member of the collections around it.
func (f *Field) ValuesIn(spec Object) []any {
	if f.Parent == nil {
		return []any{spec}
	}
	var values []any
	for _, around := range f.Parent.ValuesIn(spec) {
		items, _ := around.([]any)
		values = append(values, items...)
		entries, _ := around.(Object)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if f.IsKey {
				values = append(values, key)
			} else if f.Parent.IsMap() || key == f.Name {
				values = append(values, entries[key])
			}
		}
	}
	return values
}
