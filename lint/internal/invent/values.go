package invent

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/schemapath"
)

// inventStatus gives a custom resource the fields that the source reads of its status. Their types
// come from the CRD, and are guessed from their names only where that does not say.
func (s *Statuses) inventStatus(o *simulate.Object, object renderer.Object, reads []renderer.Read) {
	schema := o.Schema()
	for _, read := range reads {
		name := lastName(read.Path)
		field := schemapath.Field(schema, read.Path)
		if schemapath.TypeOf(field) != "" {
			s.invent(object, withMapKeys(schema, read.Path), field, read.Equals)
			continue
		}
		value := s.guess(name, read.Equals)
		if value != nil && Set(object, read.Path, value) {
			s.Guesses = append(s.Guesses, fmt.Sprint(value))
			s.GuessedType = true
		}
	}
	// Code in an imported package reads too, and that is not seen.
	outputs := []string{"status", "atProvider"}
	if o.IsXR() {
		outputs = outputs[:1]
	}
	if block := schemapath.Field(schema, outputs); block != nil {
		for _, name := range slices.Sorted(maps.Keys(block.Properties)) {
			if field := block.Properties[name]; field.Type != "object" && field.Type != "array" {
				s.invent(object, append(slices.Clip(outputs), name), &field, nil)
			}
		}
	}
}

// invent sets one field, unless the object has it.
func (s *Statuses) invent(object renderer.Object, path []string, field *extv1.JSONSchemaProps, wanted any) {
	// A provider reports what it was asked for.
	if len(path) == 3 && path[1] == "atProvider" {
		if asked := fieldpath.Root(object).Get("spec", "forProvider", path[2]).Value; asked != nil {
			Set(object, path, fieldpath.MapLeaves(asked, func(leaf any) any { return leaf }))
			return
		}
	}
	value := s.valueOf(lastName(path), field, wanted, 0)
	if value == nil || !Set(object, path, value) {
		return
	}
	fieldpath.MapLeaves(value, func(leaf any) any {
		if text := fmt.Sprint(leaf); !slices.Contains(s.Guesses, text) {
			s.Guesses = append(s.Guesses, text)
		}
		return leaf
	})
}

func lastName(path []string) string {
	for _, name := range slices.Backward(path) {
		if name != renderer.Any {
			return name
		}
	}
	return ""
}

// withMapKeys gives a name to each step of a path that leads into a map, and not into a list.
func withMapKeys(schema *extv1.JSONSchemaProps, path []string) []string {
	path = slices.Clone(path)
	for i, key := range path {
		if key == renderer.Any && schemapath.Field(schema, path[:i]).Type != "array" {
			path[i] = "key"
		}
	}
	return path
}

// maxInventedDepth bounds the blocks within a block that is read as a whole.
const maxInventedDepth = 3

// valueOf returns a value of a field's type that a healthy object may have, or nil where it would have none.
func (s *Statuses) valueOf(name string, field *extv1.JSONSchemaProps, wanted any, depth int) any {
	if field == nil || depth > maxInventedDepth {
		return nil
	}
	guess := s.guess(name, wanted)
	if guess == nil {
		return nil
	}
	if len(field.Enum) > 0 {
		return healthyEntry(field.Enum, guess)
	}
	switch field.Type {
	case "boolean":
		return true
	case "integer", "number":
		if number, isNumber := guess.(int64); isNumber {
			return number
		}
		return int64(1)
	case "string":
		if guess == Text || guess == true {
			return textLike(name, field.Format)
		}
		return fmt.Sprint(guess)
	case "array":
		if item := s.valueOf(name, xrd.ElementOf(field), nil, depth+1); item != nil {
			return []any{item}
		}
	case "object":
		block := renderer.Object{}
		for key, inner := range field.Properties {
			if value := s.valueOf(key, &inner, nil, depth+1); value != nil {
				block[key] = value
			}
		}
		return block
	}
	return nil
}

// healthyEntry returns the guess if an enum has it, and otherwise its first entry that names no trouble.
func healthyEntry(enum []extv1.JSON, guess any) any {
	var first any
	for _, entry := range enum {
		var text string
		if json.Unmarshal(entry.Raw, &text) != nil {
			continue
		}
		if text == guess {
			return text
		}
		if first == nil && !trouble.MatchString(text) {
			first = text
		}
	}
	return first
}

// textForms gives the strings that code takes apart, or checks, their usual form.
var textForms = []struct {
	name *regexp.Regexp
	text string
}{
	{regexp.MustCompile(`^arns?$|Arns?$`), "arn:aws:service:region:123456789012:resource/" + Text},
	{regexp.MustCompile(`(?i)(url|uri|issuer|selfLink)s?$`), "https://" + Text + ".example.com/id"},
	{regexp.MustCompile(`(?i)cidr`), "192.0.2.0/24"},
	{regexp.MustCompile(`^ip$|I[pP](Address)?$|^ipAddress$`), "192.0.2.1"},
	{regexp.MustCompile(`(?i)email$`), Text + "@example.com"},
}

func textLike(name, format string) string {
	if format == "date-time" {
		return Moment
	}
	for _, form := range textForms {
		if form.name.MatchString(name) {
			return form.text
		}
	}
	return Text
}
