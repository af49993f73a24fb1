package xrd_test

import (
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/testing/compositiontest"
)

const sizeField = "{type: string, enum: [1Gi, 5Gi], default: 1Gi}"

var oddFields = []string{
	sizeField, "null", "{}", "[]", "{type: array}", "{type: array, items: []}", "{type: array, items: [{type: string}]}",
	"{type: object, additionalProperties: true}", "{type: object, additionalProperties: null, properties: {a: null}}",
	"{type: string, enum: [null], default: null}", "{type: string, pattern: '('}", "{$ref: '#'}",
	"{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a]}",
	"{type: string, x-kubernetes-validations: [null, {rule: ''}]}", "{oneOf: [null, {not: {}}]}",
}

func FuzzRead(f *testing.F) {
	for _, field := range oddFields {
		f.Add(strings.Replace(compositiontest.XRD, sizeField, field, 1))
	}
	// The XRD cut off after each of its lines, as while it is being written.
	start := ""
	for line := range strings.Lines(compositiontest.XRD) {
		start += line
		f.Add(start)
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := yamlfile.Text{File: "xrd.yaml", Data: []byte(text)}.Object()
		if err != nil || doc == nil {
			return
		}
		definition, problems := xrd.Read(doc)
		if definition != nil {
			problems = append(problems, definition.Validate()...)
		} else if len(problems) == 0 {
			t.Error("there is neither a definition nor a problem")
		}
		for _, problem := range problems {
			if problem.Place.File == "" {
				t.Errorf("%q has no place", problem.Message)
			}
		}
	})
}
