package openapi

import (
	"maps"
	"reflect"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// A condition is a schema with no type, default or extension: what anyOf and its kin may hold.
// The empty one is always met.

func isEmpty(condition props) bool { return reflect.ValueOf(condition).IsZero() }

func never() props { return props{Not: &props{}} }

func isNever(condition props) bool { return condition.Not != nil && isEmpty(*condition.Not) }

func anyValue() props { return props{XPreserveUnknownFields: new(true), Nullable: true} }

func isAny(s props) bool { return s.Type == "" && s.XPreserveUnknownFields != nil }

func not(condition props) props {
	if isNever(condition) {
		return props{}
	}
	return props{Not: &condition}
}

func allOf(conditions ...props) (all props) {
	for _, condition := range conditions {
		narrow(&all, condition)
	}
	return all
}

func anyOf(conditions ...props) props {
	conditions = slices.DeleteFunc(slices.Clone(conditions), isNever)
	switch {
	case len(conditions) == 0:
		return never()
	case len(conditions) == 1:
		return conditions[0]
	case slices.ContainsFunc(conditions, isEmpty):
		return props{}
	}
	return props{AnyOf: conditions}
}

// narrow adds a condition to s: keyword by keyword where s has room, and under allOf otherwise.
func narrow(s *props, c props) {
	s.AllOf = append(slices.Clip(s.AllOf), c.AllOf...)
	for _, pair := range [][2]**int64{{&s.MinLength, &c.MinLength}, {&s.MinItems, &c.MinItems}, {&s.MinProperties, &c.MinProperties}} {
		if have, add := *pair[0], *pair[1]; have == nil || (add != nil && *add > *have) {
			*pair[0] = add
		}
	}
	for _, pair := range [][2]**int64{{&s.MaxLength, &c.MaxLength}, {&s.MaxItems, &c.MaxItems}, {&s.MaxProperties, &c.MaxProperties}} {
		if have, add := *pair[0], *pair[1]; have == nil || (add != nil && *add < *have) {
			*pair[0] = add
		}
	}
	if c.Minimum != nil && (s.Minimum == nil || *c.Minimum > *s.Minimum || (*c.Minimum == *s.Minimum && c.ExclusiveMinimum)) {
		s.Minimum, s.ExclusiveMinimum = c.Minimum, c.ExclusiveMinimum
	}
	if c.Maximum != nil && (s.Maximum == nil || *c.Maximum < *s.Maximum || (*c.Maximum == *s.Maximum && c.ExclusiveMaximum)) {
		s.Maximum, s.ExclusiveMaximum = c.Maximum, c.ExclusiveMaximum
	}
	rest := props{Items: c.Items, Properties: c.Properties, Required: c.Required}
	if s.Type == "" {
		rest = props{Items: move(&s.Items, c.Items), Properties: move(&s.Properties, c.Properties), Required: move(&s.Required, c.Required)}
	}
	rest.Pattern, rest.Format = move(&s.Pattern, c.Pattern), move(&s.Format, c.Format)
	rest.MultipleOf, rest.Enum = move(&s.MultipleOf, c.MultipleOf), move(&s.Enum, c.Enum)
	rest.Not, rest.AnyOf, rest.OneOf = move(&s.Not, c.Not), move(&s.AnyOf, c.AnyOf), move(&s.OneOf, c.OneOf)
	if !isEmpty(rest) {
		s.AllOf = append(s.AllOf, rest)
	}
}

// move stores value in slot if that is free, and otherwise hands it back.
func move[T any](slot *T, value T) (left T) {
	if reflect.ValueOf(slot).Elem().IsZero() {
		*slot = value
	} else if !reflect.DeepEqual(*slot, value) {
		return value
	}
	return left
}

// alike reports whether two schemas differ at most in their own descriptions.
func alike(a, b props) bool {
	a.Description = b.Description
	return reflect.DeepEqual(a, b)
}

// loosest returns a schema that admits whatever a or b does.
func loosest(a, b props) props {
	if alike(a, b) {
		return a
	}
	s := props{Type: a.Type, Description: a.Description, Nullable: a.Nullable || b.Nullable}
	switch {
	case a.Type != b.Type || a.Type == "" || (a.AdditionalProperties == nil) != (b.AdditionalProperties == nil):
		return anyValue()
	case a.Items != nil:
		s.Items = items(loosest(*a.Items.Schema, *b.Items.Schema))
	case a.AdditionalProperties != nil:
		s.AdditionalProperties = values(loosest(*a.AdditionalProperties.Schema, *b.AdditionalProperties.Schema))
	case a.Type == typeObject:
		s.Properties = map[string]props{}
		for _, side := range []props{a, b} {
			if side.XPreserveUnknownFields != nil {
				s.XPreserveUnknownFields = side.XPreserveUnknownFields
			}
			for name, field := range side.Properties {
				field.Default = nil
				if other, ok := s.Properties[name]; ok {
					field = loosest(other, field)
				}
				s.Properties[name] = field
			}
		}
	case a.Enum != nil && b.Enum != nil:
		s.Enum = distinct(slices.Concat(a.Enum, b.Enum))
	}
	return s
}

// shape returns the types of s and nothing else.
func shape(s props) props {
	out := props{Type: s.Type, Description: s.Description, Nullable: s.Nullable, XPreserveUnknownFields: s.XPreserveUnknownFields, XIntOrString: s.XIntOrString}
	if s.Items != nil {
		out.Items = items(shape(*s.Items.Schema))
	}
	if s.AdditionalProperties != nil {
		out.AdditionalProperties = values(shape(*s.AdditionalProperties.Schema))
	}
	out.Properties = maps.Clone(s.Properties)
	for name, field := range out.Properties {
		out.Properties[name] = shape(field)
	}
	return out
}

func items(s props) *extv1.JSONSchemaPropsOrArray { return &extv1.JSONSchemaPropsOrArray{Schema: &s} }

func values(s props) *extv1.JSONSchemaPropsOrBool {
	return &extv1.JSONSchemaPropsOrBool{Allows: true, Schema: &s}
}

func distinct(enum []extv1.JSON) []extv1.JSON {
	seen := map[string]bool{}
	return slices.DeleteFunc(enum, func(value extv1.JSON) bool {
		repeated := seen[string(value.Raw)]
		seen[string(value.Raw)] = true
		return repeated
	})
}
