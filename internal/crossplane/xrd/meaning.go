package xrd

import (
	"cmp"
	"maps"
	"math"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/jsontext"
)

// Keywords is one level of a schema as JSON. It is not Kubernetes' struct, so that a comparison
// cannot overlook a keyword.
type Keywords = map[string]any

// Meaning returns what one level of a schema does, by keyword, in a form that is the same for
// the usual ways to spell it: whatever the order, with or without allOf, >0 or >=1 on an
// integer, int32 as a format or as bounds, a default with or without the defaults inside it.
// Fields, required, items and the description are left to the caller.
func Meaning(s extv1.JSONSchemaProps) Keywords {
	own := s
	own.Type, own.Description, own.Title, own.Default = "", "", "", nil
	own.Properties, own.Required, own.Items, own.AdditionalProperties = nil, nil, nil, nil
	keywords := conditions(convert[Keywords](own), s.Type)
	if s.AdditionalProperties != nil && s.AdditionalProperties.Allows {
		keywords["additionalProperties"] = true
	}
	if s.Default != nil {
		keywords["default"] = withoutDefaults(convert[any](s.Default), s)
	}
	return keywords
}

// withoutDefaults drops from a value the fields that the schema would fill in the same way.
func withoutDefaults(value any, s extv1.JSONSchemaProps) any {
	fields, _ := value.(map[string]any)
	for name, field := range s.Properties {
		if given, ok := fields[name]; ok {
			fields[name] = withoutDefaults(given, field)
			if field.Default != nil && jsontext.Compact(fields[name]) == jsontext.Compact(withoutDefaults(convert[any](field.Default), field)) {
				delete(fields, name)
			}
		}
	}
	return value
}

// idle holds the values with which a keyword changes nothing.
var idle = map[string][]string{
	"minLength": {"0"}, "minItems": {"0"}, "minProperties": {"0"},
	"format":                 {`"int32"`, `"int64"`, `"float"`, `"double"`},
	"pattern":                {jsontext.Compact(TimePattern)},
	"enum":                   {"[false,true]", "[true,false]"},
	"x-kubernetes-list-type": {`"atomic"`}, "x-kubernetes-map-type": {`"granular"`},
}

// conditions flattens allOf, and returns each keyword's value, or a sorted list if it has several.
func conditions(s Keywords, typ string) Keywords {
	found := map[string][]any{}
	var gather func(Keywords)
	gather = func(s Keywords) {
		for keyword, value := range inclusive(s, typ) {
			list, _ := value.([]any)
			switch {
			case keyword == "allOf", len(list) == 1 && (keyword == "anyOf" || keyword == "oneOf"):
				for _, part := range list {
					fields, _ := part.(Keywords)
					gather(fields)
				}
			case !slices.Contains(idle[keyword], jsontext.Compact(value)):
				found[keyword] = append(found[keyword], canonical(keyword, value, typ))
			}
		}
	}
	gather(s)
	keywords := Keywords{}
	for keyword, values := range found {
		values = sorted(values)
		if len(values) == 1 {
			keywords[keyword] = values[0]
		} else {
			keywords[keyword] = values
		}
	}
	return keywords
}

func canonical(keyword string, value any, typ string) any {
	list, isList := value.([]any)
	switch {
	case keyword == "not":
		fields, _ := value.(Keywords)
		return conditions(fields, typ)
	case keyword == "anyOf" || keyword == "oneOf":
		for i, option := range list {
			list[i] = canonical("not", option, typ)
		}
		slices.SortFunc(list, byText) // a repeated option matters to oneOf
	case isList:
		return sorted(list)
	}
	return value
}

// inclusive returns a schema for an integer with its bounds as plain minimum and maximum.
func inclusive(s Keywords, typ string) Keywords {
	if typ != "integer" {
		return s
	}
	out := Keywords{}
	maps.Copy(out, s)
	for _, b := range []struct {
		keyword, exclusive string
		inward, int32Edge  float64
	}{{"minimum", "exclusiveMinimum", 1, math.MinInt32}, {"maximum", "exclusiveMaximum", -1, math.MaxInt32}} {
		bound, ok := s[b.keyword].(float64)
		if whole, isWhole := s[b.keyword].(int64); isWhole {
			bound = float64(whole)
			ok = true
		}
		if s[b.exclusive] == true {
			bound += b.inward
		}
		if s["format"] == "int32" && (!ok || (b.int32Edge-bound)*b.inward > 0) {
			bound, ok = b.int32Edge, true
		}
		delete(out, b.exclusive)
		delete(out, b.keyword)
		if ok && math.Abs(bound) < 1<<63 {
			out[b.keyword] = bound
		}
	}
	return out
}

func byText(a, b any) int { return cmp.Compare(jsontext.Compact(a), jsontext.Compact(b)) }

func sorted(values []any) []any {
	slices.SortFunc(values, byText)
	return slices.CompactFunc(values, func(a, b any) bool { return byText(a, b) == 0 })
}

// TimePattern goes with the format date-time, which alone also admits a lower-case t or z.
const TimePattern = `^[^T]+T[0-9:]+([.,][0-9]+)?(Z|[+-]([01][0-9]|2[0-4]):([0-5][0-9]|60))$`
