package simulate

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/renderer"
)

// A render shows which values are secret. Where there is none, the module's references must tell.

var specInput = []string{"spec"}

// SpecFeedsSecret reports whether the values of a Secret are made from any part of the spec.
func (m *Module) SpecFeedsSecret() bool { return m.feedsSecret(specInput) }

func (m *Module) feedsSecret(input []string) bool {
	return m.Renderer != nil && m.Renderer.Reading().FeedsSecret(input)
}

// HideSpec keeps the strings of a spec that would end up in a Secret out of all that is printed.
func (m *Module) HideSpec(spec renderer.Object) {
	if m.XRD != nil && m.SpecFeedsSecret() {
		m.hide(m.XRD.Spec, specInput, spec)
	}
}

func (m *Module) hide(schema *extv1.JSONSchemaProps, input []string, value any) {
	fields, isObject := value.(renderer.Object)
	if isObject && len(schema.Properties) > 0 {
		for key, item := range fields {
			// The value under a misspelt name is as secret.
			if _, declared := schema.Properties[key]; !declared {
				key = suggest.Closest(key, slices.Sorted(maps.Keys(schema.Properties)))
			}
			if property, declared := schema.Properties[key]; declared {
				m.hide(&property, append(slices.Clip(input), key), item)
			}
		}
		return
	}
	if len(schema.Enum) > 0 || !m.feedsSecret(input) {
		return
	}
	fieldpath.Walk(value, func(_ fieldpath.Path, value any) bool {
		if text, ok := value.(string); ok {
			m.Secrets.Add(text)
		}
		return true
	})
}

// HideChangedDefaults is HideSpec for the defaults in which two forms of a module differ.
func HideChangedDefaults(old, updated *Module) {
	for _, pair := range [][2]*Module{{old, updated}, {updated, old}} {
		if m, other := pair[0], pair[1]; m.XRD != nil && other.XRD != nil {
			spec, _ := ownDefaults(*m.XRD.Spec, *other.XRD.Spec).(renderer.Object)
			m.HideSpec(spec)
		}
	}
}

// ownDefaults returns the defaults of a schema that another lacks, in the shape of a value.
func ownDefaults(schema, other extv1.JSONSchemaProps) (value any) {
	if len(schema.Properties) > 0 {
		fields := renderer.Object{}
		for key, property := range schema.Properties {
			if value := ownDefaults(property, other.Properties[key]); value != nil {
				fields[key] = value
			}
		}
		return fields
	}
	if schema.Default != nil && (other.Default == nil || !bytes.Equal(schema.Default.Raw, other.Default.Raw)) {
		_ = json.Unmarshal(schema.Default.Raw, &value) // the translator wrote it
	}
	return value
}
