// Package generate makes specs from a schema. Each field has a short list of telling values, a
// Row picks one for every field, and a Plan packs the values and their pairs into few rows.
// The same schema and options always give the same specs.
//
// Every value fits its own field's schema. Rules across fields are left to the caller, who
// asks the API server and tells the Plan what was refused.
package generate

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/fieldpath"
)

type props = extv1.JSONSchemaProps

// Object is a spec, or a part of one, as JSON has it.
type Object = map[string]any

// Options holds what is known beside the schema. The zero value will do.
type Options struct {
	// Seeds are specs that are known to be good. Required fields take their values from the first.
	Seeds []Object
	// Hints are what the transform's text says about the fields.
	Hints *Hints
	// Contexts is the number of surroundings, such as environments, to combine specs with.
	Contexts int
	// Deep asks for more values, and more combinations of them.
	Deep bool
}

// Space is the fields of a schema, with the values to try.
type Space struct {
	// Fields has parents before their children. The first stands for the context.
	Fields  []*Field
	root    *Field
	options Options
	choices int
	base    Row
}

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
	// Opaque is a value for a field with no type.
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

// New returns the space of a spec's schema.
func New(schema *props, options Options) *Space {
	s := &Space{options: options}
	context := s.newField(nil, "", nil, &props{}, nil)
	for i := range max(1, options.Contexts) {
		context.Choices = append(context.Choices, &Choice{Kind: Literal, Value: i})
	}
	seeds := make([]any, len(options.Seeds))
	for i, seed := range options.Seeds {
		seeds[i] = seed
	}
	s.root = s.addField(nil, "spec", fieldpath.New("spec"), schema, seeds, true)
	for _, f := range s.Fields {
		for _, c := range f.Choices {
			s.choices++
			c.Field, c.id = f, s.choices
		}
		s.base = append(s.base, f.Choices[0])
	}
	return s
}

func (s *Space) newField(parent *Field, name string, path fieldpath.Path, schema *props, known []any) *Field {
	f := &Field{Name: name, Path: path, Parent: parent, Schema: schema, index: len(s.Fields), known: known, valid: validator(schema)}
	if schema.Default != nil {
		f.Default = decode(*schema.Default)
	}
	s.Fields = append(s.Fields, f)
	return f
}

func (s *Space) addField(parent *Field, name string, path fieldpath.Path, schema *props, known []any, required bool) *Field {
	f := s.newField(parent, name, path, schema, known)
	isMap := schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil
	isList := schema.Items != nil && schema.Items.Schema != nil
	isStruct := schema.Type == "object" && !isMap && (len(schema.Properties) > 0 || schema.XPreserveUnknownFields == nil || parent == nil)
	// A struct with a default is as good as present, and is left out of a spec while it is empty.
	if named := parent != nil && len(parent.Schema.Properties) > 0; named && (f.Default == nil && !required || f.Default != nil && !isStruct) {
		f.Choices = append(f.Choices, &Choice{Kind: Absent})
	}
	switch {
	case len(schema.Enum) > 0 && (isMap || isList || isStruct):
		s.addScalars(f)
	case isMap:
		var keys, values []any
		for _, value := range known {
			entries, _ := value.(Object)
			for _, key := range slices.Sorted(maps.Keys(entries)) {
				keys, values = append(keys, key), append(values, entries[key])
			}
		}
		f.key = s.newField(f, name, path, keySchema(schema), keys)
		f.key.IsKey = true
		s.addScalars(f.key)
		f.member = s.addField(f, name, path.Key("*"), schema.AdditionalProperties.Schema, values, true)
		s.addSizes(f, schema.MinProperties, schema.MaxProperties)
	case isList:
		var items []any
		for _, value := range known {
			list, _ := value.([]any)
			items = append(items, list...)
		}
		f.member = s.addField(f, name, path.Index(0), schema.Items.Schema, items, true)
		s.addSizes(f, schema.MinItems, schema.MaxItems)
		addRepeats(f)
	case isStruct:
		f.Choices = append(f.Choices, &Choice{Kind: Present})
		for _, key := range slices.Sorted(maps.Keys(schema.Properties)) {
			property := schema.Properties[key]
			f.properties = append(f.properties, s.addField(f, key, path.Key(key), &property, valuesOf(known, key), slices.Contains(schema.Required, key)))
		}
	default:
		s.addScalars(f)
	}
	if schema.Nullable && parent != nil {
		f.Choices = append(f.Choices, &Choice{Kind: Null, role: extreme})
	}
	return f
}

func valuesOf(objects []any, key string) []any {
	var values []any
	for _, object := range objects {
		if value, ok := fieldpath.New(key).Get(object); ok && value != nil {
			values = append(values, value)
		}
	}
	return values
}

// The most members that a collection is given, among other choices and alone.
const (
	packedItems = 6
	mostItems   = 100
)

func (s *Space) addSizes(f *Field, least, most *int64) {
	low, high := 0, mostItems
	if least != nil {
		low = int(min(*least, mostItems))
	}
	if most != nil {
		high = int(min(*most, mostItems))
	}
	add := func(count int, role role) {
		isDefault := count == 0 && f.Default != nil && size(f.Default) == 0
		if count < low || count > high || isDefault || slices.ContainsFunc(f.Choices, func(c *Choice) bool { return c.Kind == Items && c.Count == count }) {
			return
		}
		// Sizes multiply where collections nest.
		if count > max(low, packedItems) || count > max(low, 1) && f.nested() {
			role = costly
		}
		f.Choices = append(f.Choices, &Choice{Kind: Items, Count: count, role: role, Free: most == nil && count > low+3})
	}
	add(low, toggle)
	add(1, toggle)
	add(max(low+1, 2), extreme)
	for _, n := range s.options.Hints.of(f.Name).numbers {
		add(int(n), extra)
		add(int(n)+1, extra)
	}
	if most != nil && *most <= mostItems {
		add(high, extra)
	}
	if s.options.Deep {
		add(min(high, 65), costly)
	}
	if len(f.Choices) == 0 {
		f.Choices = append(f.Choices, &Choice{Kind: Items, Count: low})
	}
}

func size(collection any) int {
	entries, _ := collection.(Object)
	items, _ := collection.([]any)
	return len(entries) + len(items)
}

// addRepeats leaves out the repeats that the list's type forbids.
func addRepeats(f *Field) {
	schema := f.Schema
	if schema.MaxItems != nil && *schema.MaxItems < 2 || f.nested() {
		return
	}
	count := 2
	if schema.MinItems != nil {
		count = max(count, int(min(*schema.MinItems, mostItems)))
	}
	if schema.XListType == nil || *schema.XListType == "atomic" {
		f.Choices = append(f.Choices, &Choice{Kind: Repeated, Count: count, role: extreme})
	}
	const mostShared = 6
	for _, property := range f.member.properties[:min(mostShared, len(f.member.properties))] {
		if len(f.member.properties) > 1 && property.scalar() && !slices.Equal(schema.XListMapKeys, []string{property.Name}) {
			f.Choices = append(f.Choices, &Choice{Kind: Repeated, Count: count, Shared: property, role: extra})
		}
	}
}

func (f *Field) scalar() bool { return f.member == nil && f.Schema.Type != "object" }

// nested reports whether the field lies within three collections or more.
func (f *Field) nested() bool { return strings.Count(f.String(), "*") >= 3 }

// IsMap reports whether the field's members have keys.
func (f *Field) IsMap() bool { return f.key != nil }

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

const celString = `"(?:[^"\\]|\\.)*"`

var (
	keyTest    = regexp.MustCompile(`(!\(?)?k(?:\.matches\((` + celString + `)\)| in \[([^\]]*)\])`)
	keyLiteral = regexp.MustCompile(celString)
)

// keySchema reads back the CEL rule into which a map's key pattern is translated.
func keySchema(schema *props) *props {
	keys := &props{Type: "string"}
	for _, rule := range schema.XValidations {
		for _, test := range keyTest.FindAllStringSubmatch(rule.Rule, -1) {
			var branch props
			branch.Pattern, _ = strconv.Unquote(test[2])
			for _, name := range keyLiteral.FindAllString(test[3], -1) {
				branch.Enum = append(branch.Enum, extv1.JSON{Raw: []byte(name)})
			}
			if test[1] == "" {
				keys.AnyOf = append(keys.AnyOf, branch)
			} else {
				keys.AllOf = append(keys.AllOf, props{Not: &branch})
			}
		}
	}
	return keys
}
