package specgen

import (
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// addSamples gives a sampled field the seeds' values, and the least and the fullest that its schema describes.
func addSamples(f *Field) {
	f.addKnown()
	isCollection := len(f.Schema.Properties) == 0
	if isCollection && f.Schema.Type == "array" {
		f.add(Choice{Kind: Opaque, Value: []any{}}, toggle)
	}
	for _, value := range []any{sample(f.Schema, false), sample(f.Schema, true)} {
		// Whatever takes the value may well refuse one that knows only its schema.
		role := hostile
		if len(f.Choices) == 0 {
			role = extreme
		}
		f.add(Choice{Kind: Opaque, Value: value, Free: true}, role)
	}
	if len(f.Choices) == 0 {
		f.Choices = append(f.Choices, &Choice{Kind: Absent})
	}
}

// sample returns a value of a schema. A collection has one member. A struct has its required
// fields or, if it is the outermost and full is set, all of them.
func sample(schema *props, full bool) any {
	switch {
	case schema.Items != nil && schema.Items.Schema != nil:
		return []any{sample(schema.Items.Schema, full)}
	case schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil:
		key, _ := plainValue(keySchema(schema)).(string)
		return Object{key: sample(schema.AdditionalProperties.Schema, full)}
	case schema.Type != "object":
		return plainValue(schema)
	}
	object := Object{}
	for name, property := range schema.Properties {
		if property.Default == nil && (full || slices.Contains(schema.Required, name)) {
			object[name] = sample(&property, false)
		}
	}
	return object
}

func plainValue(schema *props) any { return New(schema, Options{}).root.Choices[0].Value }

// Fullest returns the choice of a sampled field that holds most.
func (f *Field) Fullest() *Choice {
	return slices.MaxFunc(f.Choices, func(a, b *Choice) int { return fieldpath.Count(a.Value) - fieldpath.Count(b.Value) })
}

// Sampled returns the paths of the fields that get a few whole values.
func (s *Space) Sampled() []fieldpath.Path { return s.options.Sampled }
