package migrate_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cuelang.org/go/cue/cuecontext"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/cue/definition"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer/bundle"
	"github.com/cuegate/cuegate/internal/renderer/bundle/stdlib"
	"github.com/cuegate/cuegate/internal/scaffold/migrate"
	"github.com/cuegate/cuegate/internal/testing/xrdtest"
)

// declarations has every type and marker of SimpleSchema.
var declarations = []string{
	`string`, `integer`, `float`, `boolean`, `object`, `[]string`, `[][]integer`, `[]object`, `map[string]string`, `map[string][]float`,
	`string | default="a b" description="A \"word\"."`, `string | enum="a,b,c" default="b"`, `string | enum="only" default="only"`,
	`string | enum="aa,bb" minLength=2`, `string | pattern="^\d+(Mi|Gi)$" maxLength=8`, `string | minLength=2 maxLength=4 default="abc"`,
	`string | immutable=true`, `string | maxLength=9 validation="self.startsWith('a')"`,
	`integer | minimum=-5 maximum=-1`, `integer | enum="1,2,4" default=4`, `integer | default=0 minimum=0`, `integer | minimum=1 validation="self % 2 == 0"`,
	`float | minimum=0 maximum=1.5 default=1`, `float | default=0.25`, `boolean | default=false`,
	`[]string | default=["a"] minItems=1 maxItems=3`, `[]integer | uniqueItems=true`, `[]string | listType=set default=[]`, `[]boolean | listType=atomic`,
	`map[string]integer | default={}`, `map[string]string | default={"a":"b"}`, `object | default={}`, `object | default={"a":1}`,
}

var names = []string{"a", "b", "name", "string", "list", "strings", "int", "if", "with-dash", "_hidden", "#def", "1st", "é"}

func randomSchema(random *rand.Rand, depth int) map[string]any {
	fields := map[string]any{}
	for range 1 + random.IntN(5) {
		name, declaration := names[random.IntN(len(names))], declarations[random.IntN(len(declarations))]
		switch n := random.IntN(10); {
		case n < 2 && depth < 2:
			fields[name] = randomSchema(random, depth+1)
		case n < 4 && strings.Contains(declaration, " | "):
			fields[name] = declaration + " required=true"
		case n < 4:
			fields[name] = declaration + " | required=true"
		default:
			fields[name] = declaration
		}
	}
	return fields
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func text(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// both returns the XRDs of a bundle and of its module, and what the module is said to lack.
func both(t *testing.T, schema map[string]any, fragment string) (was, is *xrd.Definition, lost []string) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{
		"servicebundle.yaml": `{meta: {name: a, stdlib: .}, pipeline: [kind: backup], claim: {kind: A, simpleSchema: ` + text(schema) + `}}`,
		"stdlib.yaml":        `{apiVersion: slapper.appslap.io/v1alpha1, kind: Stdlib, schemaFragments: {extra: extra.yaml}}`,
		"extra.yaml":         fragment,
	} {
		check(t, source.WriteFile(filepath.Join(dir, name), []byte(content)))
	}
	c := bundle.Read(filepath.Join(dir, "servicebundle.yaml")).Convert(t.Context(), stdlib.NewLoader(nil), bundle.Options{})
	check(t, c.Err())
	if problems := c.XRDProblems(); len(problems) > 0 {
		t.Fatalf("%s: %v", text(schema), problems)
	}
	module, err := migrate.From(c)
	check(t, err)
	is, problems := definition.FromModule(cuecontext.New().CompileBytes(module.Files["api.cue"]), func(string) bool { return true })
	if problems = append(problems, is.Validate()...); len(problems) > 0 {
		t.Fatalf("%s\n%v", module.Files["api.cue"], problems)
	}
	return c.XRD, is, slices.DeleteFunc(module.Lost, func(item string) bool { return !strings.HasPrefix(item, "the API differs") })
}

func TestModuleAdmitsWhatTheBundleDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(10, 10))
	all := map[string]any{}
	for i, declaration := range declarations {
		all[fmt.Sprint("f", i)] = declaration
	}
	schemas := []map[string]any{all}
	for range 40 {
		schemas = append(schemas, randomSchema(random, 0))
	}
	var admitted, refused int
	for _, schema := range schemas {
		was, is, lost := both(t, schema, `type: string`)
		if len(lost) > 0 {
			t.Errorf("%s: %v", text(schema), lost)
		}
		a, r := xrdtest.Agree(t, random, was, is)
		admitted, refused = admitted+a, refused+r
	}
	if t.Logf("%d schemas: both admit %d specs, and refuse %d", len(schemas), admitted, refused); min(admitted, refused) < 500 {
		t.Error("that is too few to tell")
	}
}

func TestFragments(t *testing.T) {
	was, is, lost := both(t, nil, `
type: object
description: "Two\nlines */"
properties:
  surge: {x-kubernetes-int-or-string: true}
  since: {type: string, format: date-time}
  share: {type: number, minimum: 0, exclusiveMinimum: true}
  step: {type: integer, format: int32, multipleOf: 5}
  int32: {type: boolean}
  note: {type: string, nullable: true}
  labels: {type: object, maxProperties: 2, additionalProperties: {type: string, maxLength: 3}}
  ports:
    type: array
    maxItems: 4
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [port]
    items:
      type: object
      required: [port]
      properties: {port: {type: integer}, protocol: {type: string, enum: [TCP, UDP], default: TCP}}
      x-kubernetes-validations: [{rule: self.port != 22, message: not "ssh", reason: FieldValueForbidden}]
`)
	if len(lost) > 0 {
		t.Error(lost)
	}
	xrdtest.Agree(t, rand.New(rand.NewPCG(1, 1)), was, is)

	_, _, lost = both(t, nil, `{type: object, x-kubernetes-map-type: atomic}`)
	if len(lost) != 1 || !strings.Contains(lost[0], `map-type of spec.parameters.extra is "atomic" in the bundle`) {
		t.Errorf("what CUE cannot say is not listed: %v", lost)
	}
}
