package openapi_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/cue/openapi"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/testing/schematest"
)

// In these tables the line to blame ends with this mark.
const here = " // here"

func expectOne(t *testing.T, problems []xrd.Problem, text string, kind xrd.Kind, says string) {
	t.Helper()
	before, _, _ := strings.Cut(text, here)
	line := 1 + strings.Count(before, "\n")
	if len(problems) != 1 || problems[0].Kind != kind || problems[0].Place.Line != line || !strings.Contains(problems[0].Message, says) || problems[0].Remedy == "" {
		t.Fatalf("want one %s on line %d that says %q, got %+v", kind, line, says, problems)
	}
}

// What cannot be carried over is a warning on its line, and never turns away a spec that CUE admits.
func TestDrift(t *testing.T) {
	for _, c := range []struct {
		name, fields, definitions, says string
		specs                           []string
	}{
		{"float", "a?: int\nx: *0.1 | float & <=1 // here", "", "float", []string{`{"x": 0.5}`, `{}`}},
		{"whole float constant", "x: 1.0 | 2.5 // here", "", "float", []string{`{"x": 2.5}`}},
		{"duration", "x: string &\ntime.Duration // here", "", "time.Duration", []string{`{"x": "1h"}`}},
		{"FQDN in a shared definition", "x: #Host, y: #Host", "#Host: net.FQDN // here", "net.FQDN", []string{`{"x": "a.b", "y": "c.d"}`}},
		{"tuple", "x: [string, int] // here", "", "tuple", []string{`{"x": ["a", 1]}`}},
		{"named field beside a pattern", "x: {\na: *\"a\" | string\n[string]: string // here\n}", "", "both named fields and a pattern", []string{`{"x": {"b": "c"}}`}},
		{"values by key", "x: {\n[=~\"^a\"]: int // here\n[=~\"^b\"]: string}", "", "differ by key", []string{`{"x": {"a": 1, "b": ""}}`}},
		{"keys of untyped values", "x: [=~\"^a\"]: _ // here", "", "keys of spec.x", []string{`{"x": {"a": {"b": 1}}}`}},
		{"keys in an unbounded list", "x: [...{\n[=~\"^[a-z]+$\"]: int // here\n}]", "", "CEL budget", []string{`{"x": [{"a": 1}]}`}},
		{"map at the top", "[string]: int // here", "", "top of spec", []string{`{"a": 1}`}},
		{"default from a sibling", "a: *1 | int\nx: *a | int // here", "", "from a", []string{`{"a": 4}`}},
		{"default from a sibling without one", "a: string\nx: *\"\\(a)-x\" | string // here", "", "from a", []string{`{"a": "b"}`}},
		{"default from an outer field", "a: *1 | int\ns: {x: *a | int // here\n}", "", "from a", []string{`{"a": 4}`}},
		{"list default from a sibling", "a: *\"x\" | string\nx: *[a] | [...string] // here", "", "from a", []string{`{"a": "b"}`}},
		{"default from the name", "x: *_name | string // here", "_name: out.input.metadata.name, out: input: metadata: name: *\"app\" | string", "from out.input", []string{`{}`}},
		{"condition beside an embedding", "#Base, env: _\nif env == \"prod\" { // here\nha: *true | bool}", "#Base: env: *\"dev\" | \"prod\"", "depends on env", []string{`{"env": "prod", "ha": false}`}},
		{"bound on a sibling", "a: *5 | int\nx: *10 | int & >=a // here", "", "depends on a", []string{`{"a": 1, "x": 2}`}},
		{"bound on a sibling without a default", "a: int\nx: int & >=a // here", "", "depends on a", []string{`{"a": 1, "x": 2}`}},
		{"bound inside a definition", "x: null | #Range", "#Range: {min: *5 | int\nmax: int & >=min // here\n}", "depends on min", []string{`{"x": {"min": 1, "max": 2}}`}},
		{"bound in an embedded definition", "#Range", "#Range: {min: *5 | int\nmax: int & >=min // here\n}", "depends on min", []string{`{"min": 1, "max": 2}`}},
		{"bound through a helper", "a: *5 | int, _twice: 2 * a\nx: int & >=_twice // here", "", "depends on a", []string{`{"a": 1, "x": 2}`}},
		{"bound through a let", "a: *5 | int, let A = a\nx: int & >=A // here", "", "depends on a", []string{`{"a": 1, "x": 2}`}},
		{"bound through an alias", "s: S={a: *5 | int\nx: int & >=S.a // here\n}", "", "depends on a", []string{`{"s": {"a": 1, "x": 2}}`}},
		{"size from a sibling", "n: *1 | int\nx: [...int] & list.MaxItems(n) // here", "", "depends on n", []string{`{"n": 2, "x": [1, 2]}`}},
		{"computed", "a: *1 | int\nx: a + 1 // here", "", "from a", []string{`{"a": 4}`, `{"a": 4, "x": 5}`}},
		{"looked up", "size: *\"s\" | \"m\"\nx: _cpu[size] // here", "_cpu: {s: 1, m: 2}", "from size", []string{`{"size": "m"}`}},
		{"key as a value", "x: [Name=string]: {\nname: Name // here\nport: int}", "", "from Name", []string{`{"x": {"a": {"port": 1}}}`}},
		{"assertion", "a: *1 | int, b: *2 | int\n_ok: true & (a <= b) // here", "", "assertion _ok", []string{`{"a": 3, "b": 3}`}},
		{"assertion in two lines", "a: *1 | int, _ok: true\n_ok: a < 5 // here", "", "assertion _ok", []string{`{"a": 3}`}},
		{"assertion of unique names", "l: [...{name: string}]\n_names: {for i, e in l {(e.name): i}} // here", "", "assertion _names", []string{`{"l": [{"name": "a"}]}`}},
		{"conditionally required", "tls: *false | bool, cert?: string\nif tls { // here\ncert!: _}", "", "depends on tls", []string{`{}`, `{"tls": true, "cert": ""}`}},
		{"required by default", "tls: *true | bool, cert?: string\nif tls { // here\ncert!: =~\"^a\"}", "", "depends on tls", []string{`{"tls": false}`, `{"tls": false, "cert": "b"}`}},
		{"conditional field", "tls: *false | bool\nif tls { // here\ncert: {name: strings.MinRunes(1), port: #Port}}", "#Port: int", "depends on tls", []string{`{"tls": true, "cert": {"name": "a", "port": 1}}`}},
		{"field of the default branch", "tls: *true | bool\nif tls { // here\nport: *443 | int}", "", "depends on tls", []string{`{"tls": false}`, `{"port": 1}`}},
		{"conditional embedding", "tls: *true | bool\nif tls { // here\n#TLS}", "#TLS: {port: *443 | int}", "depends on tls", []string{`{"tls": false}`, `{"port": 1}`}},
		{"conditional nested field", "tls: *true | bool, s: {a: *1 | int}\nif tls { // here\ns: b: int}", "", "depends on tls", []string{`{"tls": false}`, `{"s": {"b": 1}}`}},
		{"conditional value", "ha: *false | bool, n: *1 | int\nif ha { // here\nn: 3}", "", "depends on ha", []string{`{"ha": true}`}},
		{"condition without a default", "mode: \"a\" | \"b\"\nif mode == \"a\" { // here\nn: int}", "", "depends on mode", []string{`{"mode": "a", "n": 1}`, `{"mode": "b"}`}},
		{"computed under a condition", "tls: *true | bool, host: string, url: string\nif tls { // here\nurl: \"https://\\(host)\"}", "", "depends on tls", []string{`{"host": "a"}`}},
		{"computed deeper under a condition", "tls: *true | bool, host: string, s: {url: string, n!: int}\nif tls { // here\ns: url: \"https://\\(host)\"}", "", "depends on tls", []string{`{"host": "a", "s": {"n": 1}}`}},
		{"computed through a let under a condition", "tls: *true | bool, host: string, url: string, let H = host\nif tls { // here\nurl: \"https://\\(H)\"}", "", "depends on tls", []string{`{"host": "a"}`}},
		{"default through a let", "s: a: *1 | int, let S = s\nx: *S.a | int // here", "", "from s", []string{`{"s": {"a": 4}}`}},
		{"conditional error", "a?: int, b?: int\nif a != _|_ && b != _|_ { // here\nerror(\"both\")}", "", "depends on a", []string{`{"a": 1}`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, problems := serve(t, c.fields, c.definitions)
			expectOne(t, problems, c.fields+"\n\n"+c.definitions, xrd.Drift, c.says)
			for _, spec := range c.specs {
				stored, refusal := s.admit(spec)
				if refusal != nil {
					t.Fatalf("%s: %v", spec, refusal)
				}
				want, err := s.module.Render(s.module.Composite(spec)["spec"])
				if err != nil {
					t.Fatalf("%s: %v", spec, err)
				}
				if got, err := s.module.Render(stored); err != nil || !cmp.Equal(want, got) {
					t.Errorf("%s renders from %v, but from %v (%v) once the server has defaulted it", spec, want, got, err)
				}
			}
		})
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		name, fields, definitions string
		kind                      xrd.Kind
		says                      string
	}{
		{"int or string", "a?: int\nx: int | string // here", "", xrd.BadSchema, "spec.x is int or string: a type-crossing"},
		{"struct union", "x?: {a!: int} | {b!: int} // here", "", xrd.BadSchema, "struct shapes"},
		{"struct union with a default", "x: *{a: 1} | {b: int} // here", "", xrd.BadSchema, "struct shapes"},
		{"union of optional shapes", "x: {a?: int} | {b?: int} // here", "", xrd.BadSchema, "struct shapes"},
		{"embedded union", "a: int\n{b!: int} | {c!: int} // here", "", xrd.BadSchema, "struct shapes"},
		{"union in a definition", "x: [...#U]", "#U: bool | string // here", xrd.BadSchema, "spec.x[*]"},
		{"list or string", "x: string | [...string] // here", "", xrd.BadSchema, "type-crossing"},
		{"two kinds of list", "x: [...int] | [...string] // here", "", xrd.BadSchema, "type-crossing"},
		{"whole default of a float", "x: *1.0 | float // here", "", xrd.BadSchema, "every XR that leaves the field out"},
		{"misspelt type", "x?: #T.nme // here", "#T: name: string", xrd.Undefined, `#T.nme, which is not defined; did you mean "name"`},
		{"misspelt type of an item", "x: [...#T.Item] // here", "#T: #Item: int", xrd.Undefined, `did you mean "#Item"`},
		{"misspelt type of a map's values", "x?: [string]: #T.#Itm // here", "#T: #Item: int", xrd.Undefined, "not defined"},
		{"misspelt step of a path", "x?: #T.inr.name // here", "#T: inner: name: string", xrd.Undefined, "#T.inr, which"},
		{"type of an optional field", "x?: #T.ports // here", "#T: ports?: [...int]", xrd.Undefined, "has no value"},
		{"type of a required field", "x?: #T.name // here", "#T: name!: string", xrd.Undefined, "has no value"},
		{"misspelt constraint", "x?: string & #T.#Nme // here", "#T: #Name: string", xrd.Undefined, "not defined"},
		{"misspelt type beside a default", "x: *\"a\" | #T.#Nme // here", "#T: #Name: string", xrd.Undefined, "not defined"},
		{"misspelt type in a definition", "x?: #U", "#T: #Name: string\n#U: y?: #T.#Nme // here", xrd.Undefined, "spec.x.y refers"},
		{"bytes", "x: bytes // here", "", xrd.BadSchema, "bytes"},
		{"recursion by a field", "x: #T", "#T: {\nnext?: #T // here\n}", xrd.BadSchema, "recursive"},
		{"recursion by a list", "x: #T", "#T: {\nkids: [...#T] // here\n}", xrd.BadSchema, "recursive"},
		{"recursion by null", "x: #T", "#T: {\nnext: *null | #T // here\n}", xrd.BadSchema, "recursive"},
		{"recursion by a map", "x: #T", "#T: {\n[string]: #T // here\n}", xrd.BadSchema, "recursive"},
		{"mutual recursion", "x: #A", "#A: {b?: #B}\n#B: {a?: #A} // here", xrd.BadSchema, "recursive"},
		{"reserved", "a?: int\ncompositionRef?: string // here", "", xrd.ReservedName, "spec.compositionRef"},
		{"bad pattern", "x?: string & =~\"(?=a)\" // here", "", xrd.Refused, "regular expression"},
		{"unknown argument", "x: int @cuegate(imutable) // here", "", xrd.Attribute, `did you mean "immutable"`},
		{"misspelt attribute", "x: int @cugate(immutable) // here", "", xrd.Attribute, "did you mean @cuegate"},
		{"message alone", "x: int @cuegate(message=\"m\") // here", "", xrd.Attribute, "belong to a rule"},
		{"rule without text", "x: int @cuegate(rule) // here", "", xrd.Attribute, "needs a value"},
		{"intOrString on a string", "x: string @cuegate(intOrString) // here", "", xrd.Attribute, "int | string"},
		{"keys on scalars", "x: [...int] @cuegate(listMapKey=a) // here", "", xrd.Attribute, "list of structs"},
		{"unknown key", "x: [...{name: string}] @cuegate(listMapKey=namme) // here", "", xrd.Attribute, `did you mean "name"`},
		{"optional key", "x: [...{name?: string}] @cuegate(listMapKey=name) // here", "", xrd.Attribute, "may be left out"},
		{"attribute on a helper", "x: int\n_y: x + 1 @cuegate(immutable) // here", "", xrd.Attribute, "no effect"},
		{"rule that does not compile", "a: int\n@cuegate(rule=\"self.b > 0\") // here", "", xrd.Refused, "undefined field 'b'"},
		{"costly rule", "x: [...string]\n@cuegate(rule=\"self.x.all(a, self.x.all(b, a.contains(b)))\") // here", "", xrd.Refused, "estimated cost"},
		{"immutable in a list without keys", "x: [...{\na: int @cuegate(immutable) // here\n}] & list.MaxItems(3)", "", xrd.Refused, "old value"},
		{"default against a rule", "x: *0 | int @cuegate(rule=\"self > 0\") // here", "", xrd.Refused, "default of spec.x"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, problems := serve(t, c.fields, c.definitions)
			expectOne(t, problems, c.fields+"\n\n"+c.definitions, c.kind, c.says)
		})
	}
}

func TestExponentialSchemaIsRefused(t *testing.T) {
	definitions := "#Z: int\n"
	for c := 'A'; c < 'Z'; c++ {
		definitions += strings.NewReplacer("X", string(c), "Y", string(c+1)).Replace("#X: {a?: #Y, b?: #Y}\n")
	}
	if _, problems := serve(t, "x?: #A", definitions); len(problems) != 1 || !strings.Contains(problems[0].Message, "too large") {
		t.Errorf("got %+v", problems)
	}
}

func TestAttributes(t *testing.T) {
	s, problems := serve(t, `
		size: {
			min: *1 | int
			max: *3 | int & >=min
		} @cuegate(rule="self.min <= self.max", message="min is above max")
		ports: [...{port: int, protocol: *"TCP" | "UDP", name?: string}] @cuegate(listMapKey=port, listMapKey=protocol)
		class: *"a" | string @cuegate(immutable)
		"node-zone"?: string @cuegate(immutable) @go(Zone)`, "")
	if problems != nil {
		t.Fatalf("a rule on min answers the warning about min, but got %+v", problems)
	}
	for spec, want := range map[string]string{
		`{"size": {"min": 4}}`:                                     "min is above max",
		`{"ports": [{"port": 1}, {"port": 1, "name": "b"}]}`:       "spec.ports",
		`{"ports": [{"port": 1}, {"port": 1, "protocol": "UDP"}]}`: "",
	} {
		if _, err := s.admit(spec); (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", spec, err, want)
		}
	}
	for _, c := range []struct {
		from, to string
		refused  bool
	}{
		{`{}`, `{"class": "a", "size": {"max": 9}}`, false},
		{`{}`, `{"class": "b"}`, true},
		{`{}`, `{"node-zone": "a"}`, true},
		{`{"node-zone": "a"}`, `{"node-zone": "b"}`, true},
		{`{"node-zone": "a"}`, `{}`, true},
	} {
		created := s.kind.Apply(s.module.Composite(c.from), nil)
		if updated := s.kind.Apply(s.module.Composite(c.to), created.Stored); (updated.Stored == nil) != c.refused {
			t.Errorf("%s to %s: got %+v", c.from, c.to, updated)
		}
	}
}

func TestDescriptionsAndPlaces(t *testing.T) {
	m, err := schematest.Compile("Sample", `
		// The field's own.
		// cuegate:ignore xrd/drift not for users
		a: #Port
		b: #Port // a remark
		l: [...{
			m: [string]: {
				c: int
			}
		}]`, "// A port.\n#Port: int")
	if err != nil {
		t.Fatal(err)
	}
	result := openapi.Spec(m.Value.LookupPath(specPath), openapi.Module{Own: ownAll})
	for name, want := range map[string]string{"a": "The field's own.", "b": "A port."} {
		if got := result.Schema.Properties[name].Description; got != want {
			t.Errorf("%s is described as %q, want %q", name, got, want)
		}
	}
	item := fieldpath.New("l").Index(3)
	for line, path := range map[int]fieldpath.Path{
		1: fieldpath.New("unknown"), 4: fieldpath.New("a"), 6: item.Key("unknown"), 7: item.Key("m"), 8: item.Key("m", "any key", "c"),
	} {
		if nearest, _ := result.Places.Find(path); nearest.At.Line != line {
			t.Errorf("%s is at %s, want line %d", path, nearest.At, line)
		}
	}
}

func TestStatusDemandsNothingAtItsTop(t *testing.T) {
	m, err := schematest.Compile("Sample", `ready: bool, ratio: float, url: "http://\(ready)", net: {ip: string}, matchN(1, [{ready!: _}])`, "")
	if err != nil {
		t.Fatal(err)
	}
	result := openapi.Status(m.Value.LookupPath(specPath), openapi.Module{Own: ownAll})
	want := &extv1.JSONSchemaProps{Type: "object", Properties: map[string]extv1.JSONSchemaProps{
		"ready": {Type: "boolean"}, "ratio": {Type: "number"}, "url": {Type: "string"},
		"net": {Type: "object", Required: []string{"ip"}, Properties: map[string]extv1.JSONSchemaProps{"ip": {Type: "string"}}},
	}}
	if diff := cmp.Diff(want, result.Schema); diff != "" || result.Issues != nil {
		t.Errorf("%s%+v", diff, result.Issues)
	}
}
