package specgen

import (
	"cmp"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
)

// validator returns the API server's test of a value against a schema, CEL rules aside.
func validator(schema *props) func(any) bool {
	compiled := sync.OnceValue(func() validation.SchemaValidator {
		var internal apiextensions.JSONSchemaProps
		if extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(schema, &internal, nil) != nil {
			return nil
		}
		v, _, _ := validation.NewSchemaValidator(&internal)
		return v
	})
	return func(value any) bool { return compiled() == nil || compiled().Validate(value).IsValid() }
}

// alternative is one way to satisfy a schema: its own constraints, and one branch of each union.
type alternative struct {
	typ, format          string
	patterns             []string
	enum                 []extv1.JSON
	min, max, multipleOf *float64
	openMin, openMax     bool
	minLength, maxLength *int64
}

func alternatives(schema *props) []alternative {
	if schema.XIntOrString {
		return slices.Concat(alternative{typ: "integer"}.and(schema), alternative{typ: "string"}.and(schema))
	}
	return alternative{}.and(schema)
}

func (a alternative) and(schema *props) []alternative {
	if a.typ != "" && schema.Type != "" && a.typ != schema.Type {
		return nil
	}
	a.typ, a.format, a.multipleOf = cmp.Or(a.typ, schema.Type), cmp.Or(schema.Format, a.format), cmp.Or(schema.MultipleOf, a.multipleOf)
	a.minLength, a.maxLength = cmp.Or(schema.MinLength, a.minLength), cmp.Or(schema.MaxLength, a.maxLength)
	if schema.Pattern != "" {
		a.patterns = append(slices.Clip(a.patterns), schema.Pattern)
	}
	if len(schema.Enum) > 0 {
		a.enum = schema.Enum
	}
	if schema.Minimum != nil && (a.min == nil || *schema.Minimum > *a.min) {
		a.min, a.openMin = schema.Minimum, schema.ExclusiveMinimum
	}
	if schema.Maximum != nil && (a.max == nil || *schema.Maximum < *a.max) {
		a.max, a.openMax = schema.Maximum, schema.ExclusiveMaximum
	}
	unions := [][]props{schema.AnyOf, schema.OneOf}
	for i := range schema.AllOf {
		unions = append(unions, schema.AllOf[i:i+1])
	}
	const maxCombinations = 32
	all := []alternative{a}
	for _, union := range unions {
		if len(union) == 0 {
			continue
		}
		var next []alternative
		for _, a := range all {
			for i := range union {
				next = append(next, a.and(&union[i])...)
			}
		}
		all = next[:min(maxCombinations, len(next))]
	}
	return all
}
