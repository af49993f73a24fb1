package xrd

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/conform"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

var schemaType = reflect.TypeFor[extv1.JSONSchemaProps]()

// annotations are keywords of other dialects that only document, so nothing is lost with them.
var annotations = []string{"examples", "deprecated", "readOnly", "writeOnly", "$comment", "markdownDescription"}

// checkKeywords reports the keywords of a schema that Crossplane drops, and those that it cannot
// parse. It returns false for the latter.
func (m *manifest) checkKeywords(at fieldpath.Path, written any) bool {
	keywords, isMapping := written.(map[string]any)
	if written == nil {
		return true // it is read as the empty schema, which the API server has its say on
	}
	if !isMapping {
		m.refuse(at, fmt.Sprintf("%s must be a schema, which is a mapping of keywords, so Crossplane cannot derive a CRD", at[len(at)-1].Key),
			"check its indentation, or give it a `type`")
		return false
	}
	known := conform.FieldNames(schemaType)
	sound := true
	for _, key := range slices.Sorted(maps.Keys(keywords)) {
		// Go's decoder, which Crossplane uses, ignores case.
		if !slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, key) }) {
			m.reportDropped(at.Key(key), keywords[key], known)
			continue
		}
		parts, hasParts := subschemas(at.Key(key), keywords[key])
		for _, part := range parts {
			sound = m.checkKeywords(part.Path, part.Value) && sound
		}
		if hasParts {
			continue
		}
		if _, fault := conform.Decode(map[string]any{key: keywords[key]}, new(extv1.JSONSchemaProps)); fault != nil {
			remedy := "" // the message names the type
			if key == "required" {
				remedy = "list the field's name under `required` in the object around it"
			}
			m.refuse(at.Key(key), fault.Message+", so Crossplane cannot derive a CRD", remedy)
			sound = false
		}
	}
	return sound
}

// subschemas returns the schemas in the value of the keyword at a path, if it is one that holds some.
func subschemas(at fieldpath.Path, value any) (parts []fieldpath.Field, hasParts bool) {
	field := fieldpath.Field{Path: at, Value: value, Written: true}
	_, isMapping := value.(map[string]any)
	_, isList := value.([]any)
	switch at[len(at)-1].Key {
	case "properties":
		for _, name := range field.Keys() {
			parts = append(parts, field.Get(name))
		}
		return parts, isMapping
	case "allOf", "anyOf", "oneOf":
		return field.Items(), isList
	case "items", "additionalProperties", "not":
		if isMapping {
			return []fieldpath.Field{field}, true
		}
	}
	return nil, false
}

func (m *manifest) reportDropped(at fieldpath.Path, value any, known []string) {
	key := at[len(at)-1].Key
	isExtension := strings.HasPrefix(key, "x-") && !strings.HasPrefix(key, "x-kubernetes")
	if isExtension || slices.Contains(annotations, key) {
		return
	}
	field, _ := fieldAt(at[len(schemaPath(0)) : len(at)-1])
	p := Problem{
		Kind: Ignored, Place: m.doc.KeyPlace(at), Path: FieldName(field),
		Message: fmt.Sprintf("%q in the schema of %s is not an OpenAPI keyword, so Crossplane drops it", key, FieldName(field)),
		Remedy:  "remove it",
	}
	if fieldpath.Text(value, "type") != "" {
		p.Remedy = "if it is a field, indent it under `properties`"
	} else if meant := suggest.Closest(key, known); meant != "" {
		p.Remedy = fmt.Sprintf("write %q", meant)
	}
	m.problems = append(m.problems, p)
}
