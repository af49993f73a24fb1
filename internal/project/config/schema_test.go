package config

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"
)

const schemaFile = "../../../docs/cuegate.schema.json"

var update = flag.Bool("update", false, "rewrite "+schemaFile)

type jsonSchema struct {
	Schema      string                 `json:"$schema,omitempty"`
	Title       string                 `json:"title,omitempty"`
	Description string                 `json:"description,omitempty"`
	Type        any                    `json:"type,omitempty"`
	Enum        []any                  `json:"enum,omitempty"`
	AnyOf       []*jsonSchema          `json:"anyOf,omitempty"`
	Items       *jsonSchema            `json:"items,omitempty"`
	Properties  map[string]*jsonSchema `json:"properties,omitempty"`
	Additional  any                    `json:"additionalProperties,omitempty"`
}

func schemaOf(t reflect.Type, enum string) *jsonSchema {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return schemaOf(t.Elem(), enum)
	case kind == reflect.Slice:
		return &jsonSchema{Type: "array", Items: schemaOf(t.Elem(), enum)}
	case kind == reflect.Map:
		return &jsonSchema{Type: "object", Additional: schemaOf(t.Elem(), enum)}
	case enum != "":
		return enumOf(t, enum)
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		return &jsonSchema{Type: []string{"string", "number"}}
	case kind == reflect.Struct:
		s := &jsonSchema{Type: "object", Properties: map[string]*jsonSchema{}, Additional: false}
		for field := range t.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
				s.Properties[name] = schemaOf(field.Type, field.Tag.Get("enum"))
				s.Properties[name].Description = field.Tag.Get("doc")
			}
		}
		return s
	case kind == reflect.Bool:
		return &jsonSchema{Type: "boolean"}
	case kind == reflect.String:
		return &jsonSchema{Type: "string"}
	}
	return &jsonSchema{Type: "integer"}
}

// enumOf also admits what YAML makes of a word that stands without quotes.
func enumOf(t reflect.Type, enum string) *jsonSchema {
	words, others := &jsonSchema{}, &jsonSchema{}
	for word := range strings.SplitSeq(enum, ",") {
		words.Enum = append(words.Enum, word)
		var bare any
		if _ = yaml.Unmarshal([]byte(word), &bare); bare != word {
			others.Enum = append(others.Enum, bare)
		}
	}
	switch {
	case t.Kind() != reflect.String:
		return others
	case others.Enum == nil:
		return words
	}
	return &jsonSchema{AnyOf: []*jsonSchema{words, others}}
}

func TestSchemaIsCurrent(t *testing.T) {
	s := schemaOf(reflect.TypeFor[Config](), "")
	s.Schema, s.Title = "http://json-schema.org/draft-07/schema#", FileName
	want, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	if want = append(want, '\n'); *update {
		if err := os.WriteFile(schemaFile, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(schemaFile); !bytes.Equal(got, want) {
		t.Errorf("%s is stale; run `make docs`", schemaFile)
	}
}

func TestSchemaJudgesAsTheReaderDoes(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	for text, valid := range map[string]bool{
		"kubernetes: 1.35": true, `kubernetes: "1.35"`: true, "kubernetes: 1.2": false, "version: 1": true, "version: 2": false,
		"rules: {object/warning: off}": true, "rules: {object/warning: loud}": false, "crds: {path: [a]}": false,
		"overrides: [{paths: [a], rules: {xrd/*: notice}}]": true, "exclude: a": false,
	} {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		path := t.TempDir() + "/" + FileName
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		_, readErr := Read(path)
		if schemaErr := schema.Validate(value); (schemaErr == nil) != valid || (readErr == nil) != valid {
			t.Errorf("%s: the schema says %v, and the reader %v", text, schemaErr, readErr)
		}
	}
}
