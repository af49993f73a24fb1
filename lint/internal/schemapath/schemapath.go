// Package schemapath follows the paths that an API's source reads or writes through the schemas of
// the objects that they lead into. In a path, renderer.Any stands for any item or key.
package schemapath

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// Lack is where a path leaves a schema.
type Lack struct {
	// Path ends in the field that is not there. Known lists some that are.
	Path  []string
	Known []string
	// Owner names the schema.
	Owner string
}

// Name is that of the field that is not there.
func (l *Lack) Name() string { return l.Path[len(l.Path)-1] }

func (l *Lack) String() string {
	// spec.environment is not short for Crossplane's own environmentConfigRefs.
	isUnrelated := func(name string) bool { return renderer.Reserved(name) && suggest.Slip(l.Name(), []string{name}) == "" }
	likely := slices.DeleteFunc(slices.Clone(l.Known), isUnrelated)
	return fmt.Sprintf("%s has no field %s%s", l.Owner, step.Spell(l.Path), suggest.DidYouMean(l.Name(), likely))
}

// Find follows a path through the schema of a whole object. It returns nil where the object may have the field.
func Find(schema *extv1.JSONSchemaProps, path []string, owner string) *Lack {
	if len(path) == 0 || slices.Contains([]string{"apiVersion", "kind", "metadata"}, path[0]) {
		return nil
	}
	for i, key := range path {
		if schema == nil || schema.Type == "" || schema.XEmbeddedResource {
			return nil
		}
		field, isDeclared := schema.Properties[key]
		switch {
		case isDeclared:
			schema = &field
		case schema.Type == "array" && key == renderer.Any || schema.AdditionalProperties != nil:
			schema = xrd.ElementOf(schema)
		case key == renderer.Any || schema.XPreserveUnknownFields != nil && *schema.XPreserveUnknownFields:
			return nil
		default:
			return &Lack{Path: path[:i+1], Known: slices.Sorted(maps.Keys(schema.Properties)), Owner: owner}
		}
	}
	return nil
}

// Field returns the schema of a field, or nil where it is not declared.
func Field(schema *extv1.JSONSchemaProps, path []string) *extv1.JSONSchemaProps {
	for _, key := range path {
		if schema == nil {
			return nil
		}
		field, isDeclared := schema.Properties[key]
		if isDeclared {
			schema = &field
		} else {
			schema = xrd.ElementOf(schema)
		}
	}
	return schema
}

// typeNames takes whole numbers and others for one type: providers declare most integers as numbers.
var typeNames = map[string]string{
	"string": "a string", "boolean": "a boolean", "integer": "a number", "number": "a number", "array": "a list", "object": "an object",
}

// TypeOf names a field's type in a message, or returns "" where it may have several.
func TypeOf(field *extv1.JSONSchemaProps) string {
	if field == nil {
		return ""
	}
	return typeNames[field.Type]
}

// NeverEquals says why a field cannot have a value, or returns "".
func NeverEquals(field *extv1.JSONSchemaProps, value any) string {
	given := "a number"
	switch value.(type) {
	case string:
		given = "a string"
	case bool:
		given = "a boolean"
	}
	wanted := TypeOf(field)
	if wanted == "" {
		return ""
	}
	if wanted != given {
		return "its schema makes it " + wanted
	}
	var allowed []string
	for _, entry := range field.Enum {
		var decoded any
		if json.Unmarshal(entry.Raw, &decoded) == nil {
			allowed = append(allowed, jsontext.Compact(decoded))
		}
	}
	if len(allowed) == 0 || slices.Contains(allowed, jsontext.Compact(value)) {
		return ""
	}
	return "its schema allows " + strings.Join(allowed, ", ")
}
