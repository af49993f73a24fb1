package apifile_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/scaffold/apifile"
	"github.com/cuegate/cuegate/internal/testing/xrdtest"
)

// leaves has a schema for each keyword that carries over.
var leaves = []string{
	`{type: string}`, `{type: integer}`, `{type: number}`, `{type: boolean, default: false}`,
	`{type: string, default: "a \"b\"\n\\(c)", description: "Two\nlines */"}`,
	`{type: string, enum: [a, b, c], default: b}`, `{type: string, enum: [only], default: only}`, `{type: string, enum: [aa, bb], minLength: 2}`,
	`{type: string, pattern: '^\d+(Mi|Gi)$', maxLength: 8}`, `{type: string, nullable: true}`, `{type: string, nullable: true, default: a}`,
	`{type: string, format: date-time}`, `{type: string, format: uuid}`, `{type: string, format: cidr, example: 10.0.0.0/8}`,
	`{type: integer, format: int32, multipleOf: 5}`, `{type: integer, format: int64, minimum: -5, maximum: -1, exclusiveMaximum: true}`,
	`{type: integer, enum: [1, 2, 4], default: 4}`, `{type: number, minimum: 0, exclusiveMinimum: true, maximum: 1.5, default: 1}`,
	`{x-kubernetes-int-or-string: true}`,
	`{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], pattern: '^\d+Mi$', default: 1Mi}`,
	`{x-kubernetes-preserve-unknown-fields: true}`, `{x-kubernetes-preserve-unknown-fields: true, nullable: true}`,
	`{type: object}`, `{type: object, x-kubernetes-preserve-unknown-fields: true, default: {}}`,
	`{type: object, additionalProperties: {x-kubernetes-preserve-unknown-fields: true, nullable: true}}`,
	`{type: object, additionalProperties: {type: string, maxLength: 3, description: A value.}, maxProperties: 2}`,
	`{type: object, default: {enabled: true}, properties: {enabled: {type: boolean, default: true}, note: {type: string}}}`,
	`{type: array, items: {type: string}, default: [a], minItems: 1, maxItems: 3}`, `{type: array, items: {type: string}, default: []}`,
	`{type: array, items: {type: integer}, x-kubernetes-list-type: set}`, `{type: array, items: {x-kubernetes-int-or-string: true}}`,
	`{type: array, maxItems: 4, items: {type: string, maxLength: 9, x-kubernetes-validations: [{rule: "self.startsWith('a')"}]}}`,
	`{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [port, protocol], items: {type: object, required: [port],
  properties: {port: {type: integer}, protocol: {type: string, enum: [TCP, UDP], default: TCP}}}}`,
	`{type: integer, x-kubernetes-validations: [{rule: self % 2 == 0, message: 'not "odd"', reason: FieldValueForbidden}]}`,
	`{type: integer, x-kubernetes-validations: [{rule: "oldSelf.hasValue() || self > 2", optionalOldSelf: true}]}`,
	`{type: object, properties: {git: {type: string}, url: {type: string}}, oneOf: [{required: [git]}, {required: [url]}]}`,
	`{type: object, properties: {mode: {type: string}, size: {type: integer}}, anyOf: [{required: [size]}, {properties: {mode: {enum: [auto]}}}]}`,
	`{type: string, not: {enum: [abcde]}}`, `{type: string, anyOf: [{pattern: ^a}, {maxLength: 1}]}`, `{type: integer, allOf: [{minimum: 1}, {maximum: 9}]}`,
}

var names = []string{"a", "name", "string", "list", "strings", "matchN", "if", "with-dash", "_hidden", "#def", "1st", "é", "input"}

func randomObject(random *rand.Rand, depth int) string {
	var fields, required []string
	for _, i := range random.Perm(len(names))[:1+random.IntN(5)] {
		schema := leaves[random.IntN(len(leaves))]
		switch n := random.IntN(10); {
		case n < 2 && depth < 2:
			schema = randomObject(random, depth+1)
		case n == 2 && depth < 2:
			schema = "{type: array, maxItems: 3, items: " + randomObject(random, depth+1) + "}"
		}
		fields = append(fields, fmt.Sprintf("%q: %s", names[i], schema))
		if random.IntN(4) == 0 {
			required = append(required, fmt.Sprintf("%q", names[i]))
		}
	}
	return fmt.Sprintf("{type: object, required: [%s], properties: {%s}}", strings.Join(required, ", "), strings.Join(fields, ", "))
}

const manifest = `{apiVersion: apiextensions.crossplane.io/v2, kind: CompositeResourceDefinition, metadata: {name: apps.example.com}, spec: {
  group: example.com, scope: Namespaced, names: {kind: App, plural: apps, shortNames: [ap], categories: [all-apps]},
  versions: [{name: v1, served: true, referenceable: true,
    additionalPrinterColumns: [{name: Phase, type: string, jsonPath: .status.phase, priority: 1, description: How far it is.}],
    schema: {openAPIV3Schema: {type: object, properties: {
      metadata: {type: object, properties: {name: {type: string, maxLength: 40}}},
      status: {type: object, properties: {phase: {type: string}}},
      spec: %s}}}}]}}`

// read returns nil for a spec's schema that gives no XRD.
func read(spec string) *xrd.Definition {
	doc, err := yamlfile.Text{File: "xrd.yaml", Data: fmt.Appendf(nil, manifest, spec)}.Object()
	if err != nil || doc == nil {
		return nil
	}
	d, _ := xrd.Read(doc)
	return d
}

func write(t *testing.T, spec string) (*xrd.Definition, *apifile.File) {
	t.Helper()
	d := read(spec)
	if d == nil {
		t.Fatalf("there is no XRD for %s", spec)
	}
	file, err := apifile.Write(d, "the XRD")
	if err != nil {
		t.Fatalf("%s: %v", spec, err)
	}
	return d, file
}

func withField(schema string) string { return "{type: object, properties: {x: " + schema + "}}" }

func TestTheXRDComesBackTheSame(t *testing.T) {
	var specs []string
	for _, leaf := range leaves {
		specs = append(specs, withField(leaf))
	}
	random := rand.New(rand.NewPCG(21, 21))
	for range 60 {
		specs = append(specs, randomObject(random, 0))
	}
	var admitted, refused int
	for _, spec := range specs {
		was, file := write(t, spec)
		if len(file.Lost) > 0 || !reflect.DeepEqual(was.API, file.XRD.API) {
			t.Fatalf("%s\n%s\n%q", spec, file.Text, file.Lost)
		}
		a, r := xrdtest.Agree(t, random, was, file.XRD)
		admitted += a
		refused += r
	}
	t.Logf("%d schemas: both admit %d specs, and refuse %d", len(specs), admitted, refused)
	if min(admitted, refused) < 500 {
		t.Error("that is too few to tell")
	}
}

func TestDescriptionsAndOrderStay(t *testing.T) {
	_, file := write(t, `{type: object, description: The spec., properties: {
  zone: {type: string, description: "cuegate:ignore xrd/drift"},
  hosts: {type: array, description: The hosts., items: {type: string, description: A host.}}}}`)
	spec := file.XRD.Spec
	got := []string{spec.Description, spec.Properties["hosts"].Description, spec.Properties["hosts"].Items.Schema.Description}
	if !slices.Equal(got, []string{"The spec.", "The hosts.", "A host."}) {
		t.Errorf("the descriptions are %q", got)
	}
	text := string(file.Text)
	if strings.Index(text, "zone?") > strings.Index(text, "hosts?") || strings.Contains(text, "cuegate:") {
		t.Error(text)
	}
}

func TestWhatDoesNotCarryOverIsListed(t *testing.T) {
	for spec, want := range map[string]string{
		withField(`{type: string, anyOf: [{format: ipv4}, {format: ipv6}]}`):                 "anyOf of spec.x",
		withField(`{type: string, enum: [INFO, OFF]}`):                                       `enum of spec.x is ["INFO",false]`,
		withField(`{type: object, x-kubernetes-map-type: atomic}`):                           "map-type of spec.x",
		withField(`{type: object, additionalProperties: {type: string}, default: {a: "b"}}`): "the default of spec.x",
		`{type: object, properties: {writeConnectionSecretToRef: {type: object}}}`:           "spec.writeConnectionSecretToRef",
	} {
		if _, file := write(t, spec); len(file.Lost) != 1 || !strings.Contains(file.Lost[0], want) {
			t.Errorf("%s: got %q, want %q", spec, file.Lost, want)
		}
	}
}

func FuzzWrite(f *testing.F) {
	for _, leaf := range leaves {
		f.Add(leaf)
	}
	f.Fuzz(func(t *testing.T, schema string) {
		d := read(withField(schema))
		if d == nil {
			return
		}
		if file, err := apifile.Write(d, "the XRD"); err == nil && file.XRD == nil {
			t.Error("there is neither an XRD nor an error")
		}
	})
}
