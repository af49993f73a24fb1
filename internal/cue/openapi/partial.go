package openapi

import (
	"bytes"
	"slices"

	"cuelang.org/go/cue"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// admitPartsOfDefault widens the schema of a struct that has a default, such as *{a: 1} | {a: int}.
// CUE completes any input that agrees with the default from it, so {} is valid there.
func admitPartsOfDefault(schema *props, v cue.Value) {
	if schema.Type != typeObject {
		return
	}
	preferred, _ := v.Default()
	if preferred.Kind() == cue.StructKind {
		admitParts(schema, preferred)
	}
}

func admitParts(schema *props, data cue.Value) {
	var given, filled []string
	agrees := props{Properties: map[string]props{}}
	for fields, err := data.Fields(); err == nil && fields.Next(); {
		name := fields.Selector().Unquoted()
		value, _ := fields.Value().Default()
		if !isConcrete(value) {
			continue
		}
		given = append(given, name)
		field, declared := schema.Properties[name]
		if !declared {
			continue
		}
		encoded := encode(value)
		switch {
		case field.Type == typeObject && value.Kind() == cue.StructKind:
			admitParts(&field, value)
		case isScalar(field) && isData(fields.Value()):
			agrees.Properties[name] = props{Enum: []extv1.JSON{encoded}}
		}
		if field.Default != nil && field.Type != typeObject && !bytes.Equal(field.Default.Raw, encoded.Raw) {
			field.Default = nil // which of the two applies is up to the other fields, so the render fills it in
		}
		schema.Properties[name] = field
		if slices.Contains(schema.Required, name) {
			filled = append(filled, name)
		}
	}
	if schema.MinProperties != nil && *schema.MinProperties <= int64(len(given)) {
		schema.MinProperties = nil
	}
	if filled == nil {
		return
	}
	schema.Required = slices.DeleteFunc(schema.Required, func(name string) bool { return slices.Contains(filled, name) })
	if len(schema.Required) == 0 {
		schema.Required = nil
	}
	if len(agrees.Properties) > 0 {
		narrow(schema, anyOf(props{Required: filled}, agrees))
	}
}
