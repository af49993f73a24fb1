// Package specgen makes specs from a schema. Each field has a short list of telling values, a
// Row picks one for every field, and a Plan packs the values and their pairs into few rows.
// The same schema and options always give the same specs.
//
// Every value fits its own field's schema. Rules across fields are left to the caller, who
// asks the API server and tells the Plan what was refused.
package specgen

import (
	"maps"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/renderer"
)

type props = extv1.JSONSchemaProps

// Object is a spec, or a part of one, as JSON has it.
type Object = map[string]any

// Options holds what is known beside the schema. The zero value will do.
type Options struct {
	// Seeds are specs that are known to be good. Required fields take their values from the first.
	Seeds []Object
	// Hints are what the transform's text says about the fields.
	Hints *renderer.Hints
	// Contexts is the number of surroundings, such as environments, to combine specs with.
	Contexts int
	// Sampled lists the fields, by their paths, that get a few whole values instead of every field within.
	Sampled []fieldpath.Path
	// Deep asks for more values, and more combinations of them.
	Deep bool
}

// Space is the fields of a schema, with the values to try.
type Space struct {
	// Fields has parents before their children. The first stands for the context.
	Fields  []*Field
	root    *Field
	options Options
	base    Row
}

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
	id := 0
	for _, f := range s.Fields {
		for _, c := range f.Choices {
			id++
			c.Field, c.id = f, id
		}
		s.base = append(s.base, f.Choices[0])
	}
	return s
}

func (s *Space) newField(parent *Field, name string, path fieldpath.Path, schema *props, known []any) *Field {
	f := &Field{Name: name, Path: path, Parent: parent, Schema: schema, index: len(s.Fields), known: known, valid: validator(schema)}
	if schema.Default != nil {
		f.Default = jsontext.Value(schema.Default.Raw)
	}
	s.Fields = append(s.Fields, f)
	return f
}

func (s *Space) addField(parent *Field, name string, path fieldpath.Path, schema *props, known []any, required bool) *Field {
	f := s.newField(parent, name, path, schema, known)
	isMap := schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil
	isList := schema.Items != nil && schema.Items.Schema != nil
	isStruct := schema.Type == "object" && !isMap && (len(schema.Properties) > 0 || schema.XPreserveUnknownFields == nil || parent == nil)
	f.Sampled = slices.ContainsFunc(s.options.Sampled, func(sampled fieldpath.Path) bool { return slices.Equal(sampled, path) })
	mayBeLeftOut := !required
	if f.Default != nil {
		// A struct with a default is as good as present, and is left out of a spec while it is empty.
		mayBeLeftOut = !isStruct || f.Sampled
	}
	if mayBeLeftOut && parent != nil && len(parent.Schema.Properties) > 0 {
		f.Choices = append(f.Choices, &Choice{Kind: Absent})
	}
	switch {
	case f.Sampled:
		addSamples(f)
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

// Costly returns the choices that may make a render large. Rows never hold them.
func (s *Space) Costly() []*Choice {
	var found []*Choice
	for _, f := range s.Fields {
		for _, c := range f.Choices {
			if c.role == costly {
				found = append(found, c)
			}
		}
	}
	return found
}
