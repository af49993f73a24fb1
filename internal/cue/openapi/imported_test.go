package openapi_test

import (
	"slices"
	"testing"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/testing/schematest"
)

func serveImporting(t *testing.T, fields, library string) (*server, []xrd.Problem) {
	t.Helper()
	module, err := schematest.CompileImporting("Sample", fields, "", library)
	if err != nil {
		t.Fatalf("%v\n%s", err, module.Source)
	}
	return serveModule(t, module)
}

// Each of these translates without an error, and the server agrees with CUE on every spec.
func TestSchemasAsOthersWriteThem(t *testing.T) {
	for _, c := range []struct {
		name, fields, library string
		warnings              int
		admitted, refused     []string
	}{
		{
			name: "imported unions of a number and a string", fields: "x: lib.#Limits",
			library:  "#Limits: {cpu?: #Amount, port?: int | string}\n#Amount: matchN(1, [string, number])",
			admitted: []string{`{"x": {"cpu": 2, "port": "web"}}`, `{"x": {"cpu": "2m", "port": 80}}`},
			refused:  []string{`{"x": {"cpu": true}}`, `{"x": {"port": 1.5}}`},
		},
		{
			name: "fraction as the default of a quantity", fields: "x: *0.5 | lib.#Quantity", library: "#Quantity: _",
			admitted: []string{`{}`, `{"x": "500m"}`, `{"x": 1}`},
		},
		{
			name: "default of a struct under an imported map", fields: `x: lib.#Limits & {max: cpu: *"1" | lib.#Quantity}`, warnings: 1,
			library:  "#Limits: max?: [string]: #Quantity\n#Quantity: _",
			admitted: []string{`{}`, `{"x": {"max": {"cpu": 2, "memory": "1Gi"}}}`},
		},
		{
			name: "fallback from a value that is missing", fields: "x: *lib.defaults.port | 80", library: "defaults: size: 1",
			admitted: []string{`{}`},
		},
		{
			name: "part of a default", fields: "x: *{a: 1, b: 2} | {a: int, b: int}",
			admitted: []string{`{"x": {}}`, `{"x": {"a": 1}}`, `{"x": {"a": 3, "b": 4}}`},
			refused:  []string{`{"x": {"a": 3}}`},
		},
		{
			name: "imported type under a condition", fields: "on: *false | bool\nif on {x: lib.#Probe}", library: "#Probe: port: int", warnings: 1,
			admitted: []string{`{"on": true, "x": {"port": 1}}`},
			refused:  []string{`{"on": true, "x": {"port": "a"}}`},
		},
		{
			name: "condition in an imported type", fields: "x: lib.#Volume", warnings: 1,
			library:  "#Volume: {\ntype: *\"a\" | \"b\"\nif type == \"a\" {size: *1 | int}\nif type == \"b\" {claim: #Claim}\n}\n#Claim: name: string",
			admitted: []string{`{"x": {"type": "b", "claim": {"name": "a"}}}`, `{}`},
			refused:  []string{`{"x": {"type": "b", "claim": {"name": 1}}}`},
		},
		{
			name: "parameter bound to a field", fields: "name: string\nx: lib.#Sized & {#Of: name}", library: "#Sized: {#Of!: _, size: int, size: len(#Of)}", warnings: 2,
			admitted: []string{`{"name": "abc"}`},
		},
		{
			name: "default under a parameter", fields: "on: *true | bool\nx: lib.#User & {#On: on}", library: "#User: {#On: _, if #On {id: *1 | int}}", warnings: 2,
			admitted: []string{`{"on": false}`, `{}`},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, problems := serveImporting(t, c.fields, c.library)
			if s == nil || len(problems) != c.warnings {
				t.Fatalf("want %d warnings, got %+v", c.warnings, problems)
			}
			for _, spec := range slices.Concat(c.admitted, c.refused) {
				stored, refusal := s.admit(spec)
				if (refusal == nil) != slices.Contains(c.admitted, spec) {
					t.Errorf("%s: the server says %v", spec, refusal)
				}
				if err := s.module.CompareAdmitted(spec, stored, refusal); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

func TestAMisspeltImportedTypeIsAnError(t *testing.T) {
	fields := "x?: [...lib.Probe]" + here
	_, problems := serveImporting(t, fields, "#Probe: port: int")
	expectOne(t, problems, fields, xrd.Undefined, "spec.x[*] refers to lib.Probe, which is not defined")
}

func TestUnifiedSchemasAdmitWhatCUEDoes(t *testing.T) {
	var tried, admitted int
	for seed := range *schemas {
		sample := schematest.GenerateUnified(seed, 12)
		s, problems := serveImporting(t, sample.Fields, sample.Library)
		if problems != nil {
			t.Errorf("seed %d: %+v\n%s\n%s", seed, problems, sample.Fields, sample.Library)
			continue
		}
		for _, spec := range sample.Specs {
			stored, refusal := s.admit(spec)
			if err := s.module.CompareAdmitted(spec, stored, refusal); err != nil {
				t.Errorf("seed %d: %v\n%s\n%s", seed, err, sample.Fields, sample.Library)
				break
			}
			tried++
			if refusal == nil {
				admitted++
			}
		}
	}
	if admitted < tried/5 || admitted > tried*4/5 {
		t.Errorf("%d of %d specs are admitted; the sample must show both verdicts", admitted, tried)
	}
}
