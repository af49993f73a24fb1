// Package coverage finds what no fixture exercises.
package coverage

import (
	"maps"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
)

// Measure lists what no fixture that expects success exercises. A resource is known from the
// module's text or from rendered, the keys that a search saw. A default exercises its enum value.
func Measure(m *simulate.Module, rendered []string) *lint.Coverage {
	keys := slices.Concat(m.Renderer.Reading().ResourceKeys(), rendered)
	keys = slices.DeleteFunc(keys, func(key string) bool {
		return strings.IndexAny(key, "\x00_#") == 0 || slices.ContainsFunc(m.Renders(), func(r *simulate.Render) bool { return r.Object(key) != nil })
	})
	slices.Sort(keys)
	coverage := &lint.Coverage{Resources: slices.Compact(keys)}

	var written, defaulted []any
	for _, c := range m.Fixtures().Cases {
		if c.Outcome != nil && !c.Outcome.Case.ExpectsError() && len(c.Outcome.Renders) > 0 {
			written, defaulted = append(written, c.Outcome.Case.Spec()), append(defaulted, c.Outcome.Renders[0].Input.Spec)
		}
	}
	cover(coverage, "spec", m.XRD.Spec, written, defaulted)
	return coverage
}

// cover compares a field's schema with its values in the fixtures, as written and with defaults.
func cover(coverage *lint.Coverage, name string, schema *extv1.JSONSchemaProps, written, defaulted []any) {
	for _, s := range slices.Concat([]extv1.JSONSchemaProps{*schema}, schema.AllOf, schema.AnyOf) {
		for _, member := range s.Enum {
			value := jsontext.Value(member.Raw)
			if !slices.ContainsFunc(defaulted, func(seen any) bool { return len(fieldpath.Diff(seen, value)) == 0 }) {
				coverage.EnumValues = append(coverage.EnumValues, name+"="+strings.Trim(jsontext.Compact(value), `"`))
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(schema.Properties)) {
		property, at := schema.Properties[key], name+strings.TrimPrefix(fieldpath.New("spec", key).String(), "spec")
		set := members(written, key)
		if len(set) == 0 {
			coverage.Fields = append(coverage.Fields, at)
		}
		cover(coverage, at, &property, set, members(defaulted, key))
	}
	if schema.Items != nil && schema.Items.Schema != nil {
		cover(coverage, name+"[*]", schema.Items.Schema, members(written), members(defaulted))
	}
	if schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil {
		cover(coverage, name+".*", schema.AdditionalProperties.Schema, members(written), members(defaulted))
	}
}

// members returns what the collections hold: under the keys, or all of it where none is given.
func members(collections []any, keys ...string) (values []any) {
	for _, collection := range collections {
		items, _ := collection.([]any)
		values = append(values, items...)
		fields, _ := collection.(renderer.Object)
		for key, value := range fields {
			if keys == nil || slices.Contains(keys, key) {
				values = append(values, value)
			}
		}
	}
	return values
}
