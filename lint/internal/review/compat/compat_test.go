package compat

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/cue/definition"
	"github.com/cuegate/cuegate/internal/testing/schematest"
)

func define(fields, definitions string) (schematest.Module, *xrd.Definition, error) {
	m, err := schematest.Compile("App", fields, definitions)
	if err != nil {
		return m, nil, err
	}
	d, problems := definition.FromModule(m.Value, func(string) bool { return true })
	if d == nil {
		return m, nil, fmt.Errorf("no XRD: %v", problems)
	}
	return m, d, nil
}

var classNames = [...]string{"cosmetic", "compatible", "default", "frozen", "status", "unclassified", "invalid", "identity"}

func TestCompare(t *testing.T) {
	const name = `=~"^[a-z]([a-z0-9-]{0,38}[a-z0-9])?$"`
	const oneOf = `matchN(1, [{git!: _}, {bucket!: _}])`
	// What follows ;; stands beside #Spec. want has the start of each difference, but for those that are merely compatible.
	for _, c := range []struct{ old, updated, want string }{
		// Numbers.
		{`x: int & >0`, `x: int & >=1`, ``},
		{`x: int & >=1`, `x: int & >1`, `invalid spec.x: minimum changes from 1 to 2, so an XR with 1 is`},
		{`x: int`, `x: int32`, `invalid spec.x`},
		{`x: int32`, `x: int`, ``},
		{`x: int & <=3 & >=1`, `x: 1 | 2 | 3 | 5`, ``},
		{`x: int & <=4 & >=1`, `x: 1 | 2 | 3 | 5`, `invalid spec.x`},
		{`x: int & math.MultipleOf(4)`, `x: int & math.MultipleOf(2)`, ``},
		{`x: int & math.MultipleOf(4)`, `x: int & math.MultipleOf(6)`, `invalid spec.x`},
		{`x: int & >=1`, `x: number & >0.5`, ``},
		{`x: number`, `x: int`, `invalid spec.x: the type changes from number to integer`},
		{`x: >0 & <=1`, `x: >=0.1 & <=1`, `invalid spec.x`},
		{`x: int & >0`, `x: int & >0 | =~"%$" @cuegate(intOrString)`, ``},
		{`x: int | string @cuegate(intOrString)`, `x: int`, `invalid spec.x: the type changes`},

		// Strings.
		{`x: string`, `x: ` + name, `invalid spec.x: pattern is now`},
		{`x: ` + name, `x: string`, ``},
		{`x: ` + name, `x: =~"^[a-z0-9][a-z0-9.-]{0,62}$"`, ``},
		{`x: ` + name, `x: =~"^[a-z][a-z0-9]*$"`, `invalid spec.x`},
		{`x: ` + name, `x: ` + name + ` & strings.MaxRunes(40)`, ``},
		{`x: ` + name, `x: ` + name + ` & strings.MaxRunes(39)`, `invalid spec.x: maxLength is now 39, so an XR with a value of 40 characters`},
		{`x: =~"^[a-z]+$" & strings.MaxRunes(20)`, `x: =~"^[a-z]{1,20}$"`, ``},
		{`x: strings.MaxRunes(1000000)`, `x: strings.MaxRunes(2000000)`, ``},
		{`x: strings.MaxRunes(2000000)`, `x: strings.MaxRunes(1000000)`, `invalid spec.x: maxLength changes`},
		{`x: "a" | "b"`, `x: =~"^[a-z]$"`, ``},
		{`x: =~"^(a|b)$"`, `x: "a" | "b"`, ``},
		{`x: string`, `x: "a" | "b"`, `invalid spec.x`},
		{`x: "a" | "b"`, `x: "a" | "c"`, `invalid spec.x: offers "c" and no longer "b", so an XR with "b"`},
		{`x: string & net.IPv4`, `x: string & net.IP`, ``},
		{`x: string & net.IP`, `x: string & net.IPv4`, `invalid spec.x`},
		{`x: "auto" | string & net.IPv4`, `x: "auto" | "none" | string & net.IPv4`, ``},
		{`x: string`, `x: time.Time`, `invalid spec.x`},

		// Presence and defaults.
		{`x?: int`, `x: int`, `invalid spec.x: is now required`},
		{`x: *1 | int`, `x: int`, `invalid spec.x: is now required`},
		{`x: int`, `x?: int`, ``},
		{`x: *1 | int`, `x: *2 | int`, `default spec.x: the default changes from 1 to 2`},
		{`x?: int`, `x: *2 | int`, `default spec.x: now defaults to 2`},
		{`x: *1 | int`, `x?: int`, `default spec.x: no longer defaults to 1`},
		{`x: {a: *1 | int} @cuegate(rule="self.a > 0")`, `x: {a: *2 | int} @cuegate(rule="self.a > 0")`, `default spec.x.a`},
		{`x?: null | int`, `x?: int`, `invalid spec.x: null`},
		{``, `x: int`, `invalid spec.x: is new and required`},
		{``, `x?: {a: int}`, ``},
		{`x: {a?: int}`, `x: {a?: int, b: int}`, `invalid spec.x.b: is new and required`},
		{`x: {a?: int}`, `x: {a: int}`, `invalid spec.x.a: is now required`},

		// Removed, renamed and moved fields.
		{`x?: int, y?: int`, `y?: int`, `invalid spec.x: is removed`},
		{`debug?: bool`, `queue?: string`, `invalid spec.debug: is removed`},
		{`size: int`, `replicas: int`, `invalid spec.size: seems to be renamed to spec.replicas`},
		{`cpu?: int, memory?: int`, `memoryMi?: int, milliCPU?: int`, "invalid spec.cpu: seems to be renamed to spec.milliCPU\ninvalid spec.memory: seems to be renamed to spec.memoryMi"},
		{`memory: int`, `limits: memory: int`, `invalid spec.memory: seems to be renamed to spec.limits.memory`},

		// Lists, maps and open values.
		{`x: [...{a: int}]`, `x: [...{a: <10 & int}]`, `invalid spec.x[*].a`},
		{`x: [...int]`, `x: [...int] & list.MinItems(1)`, `invalid spec.x: minItems is now 1`},
		{`x: [...int] & list.MaxItems(2)`, `x: [...int] & list.MaxItems(3)`, ``},
		{`x: [...int]`, `x: [...int] & list.UniqueItems()`, `invalid spec.x: items must now be unique`},
		{`x: [...int] & list.UniqueItems()`, `x: [...int]`, ``},
		{`x: [...{a: int, b: int}] @cuegate(listMapKey=a)`, `x: [...{a: int, b: int}] @cuegate(listMapKey=a, listMapKey=b)`, ``},
		{`x: [...{a: int, b: int}] @cuegate(listMapKey=a)`, `x: [...{a: int, b: int}] @cuegate(listMapKey=b)`, `invalid spec.x: items must now be unique by b`},
		{`x: [...{a: int}] & list.UniqueItems() & list.MaxItems(5)`, `x: [...{a: int, b?: int}] & list.UniqueItems() & list.MaxItems(5)`, ``},
		{`x: [string]: string`, `x: [string]: int`, `invalid spec.x[*]: the type changes`},
		{`x: [=~"^[a-z]+$"]: int`, `x: [=~"^[a-z0-9]+$"]: int`, ``},
		{`x: [string]: int`, `x: [=~"^[a-z]+$"]: int`, `invalid spec.x: keys must now match`},
		{`x: {a?: int}`, `x: [string]: int`, ``},
		{`x: [string]: int`, `x: {a?: int}`, `invalid spec.x: takes only the fields`},
		{`x: {...}`, `x: {a?: int, ...}`, `invalid spec.x.a: is new, but spec.x took any key`},
		{`x: {a?: int}`, `x: {a?: int, ...}`, ``},
		{`x?: int`, `x?: _`, ``},
		{`x?: _`, `x?: int`, `invalid spec.x: the type changes from any value`},

		// Conditions across fields.
		{`x: {git?: string, bucket?: string} & ` + oneOf, `x: {git?: string, bucket?: string, oci?: string} & matchN(1, [{git!: _}, {bucket!: _}, {oci!: _}])`, ``},
		{`x?: {git?: string, bucket?: string}`, `x?: {git?: string, bucket?: string} & ` + oneOf, `invalid spec.x: the constraint under oneOf changes`},
		{`x?: {git?: string, bucket?: string} & ` + oneOf, `x?: {git: *"a" | string, bucket?: string} & ` + oneOf, "default spec.x.git\ninvalid spec.x: the defaults inside it change, so an XR with bucket set"},
		{`x?: {a?: int, b?: int} & struct.MaxFields(1)`, `x?: {a?: int, b?: int, c: *1 | int} & struct.MaxFields(1)`, `invalid spec.x`},

		// CEL.
		{`a: int, b: int`, `a: int, b: int, @cuegate(rule="self.a < self.b")`, `unclassified spec: has the new rule "self.a < self.b"`},
		{`a: int, b: int, @cuegate(rule="self.a < self.b")`, `a: int, b: int`, ``},
		{`a: int, b: int, @cuegate(rule="self.a < self.b")`, `a: int, b: int, @cuegate(rule="(self.a<self.b)", message="no")`, `cosmetic spec: the message`},
		{`host?: string`, `host?: string, tls?: bool, @cuegate(rule="!has(self.tls) || has(self.host)")`, ``},
		{`host?: string`, `host?: string, tls: *false | bool, @cuegate(rule="has(self.host) || !self.tls")`, ``},
		{`host?: string`, `host?: string, tls: *true | bool, @cuegate(rule="has(self.host) || !self.tls")`, `unclassified spec`},
		{`host?: string`, `host?: string, tls?: bool, @cuegate(rule="has(self.tls) || !has(self.host)")`, `unclassified spec`},
		{`x?: int`, `x?: int @cuegate(immutable)`, `frozen spec.x`},
		{``, `x?: int @cuegate(immutable)`, ``},

		// Status, and wording.
		{`;; #Status: {url?: string}`, ``, `status status.url: is removed`},
		{`;; #Status: {url?: string}`, `;; #Status: {address?: string}`, `status status.url: seems to be renamed to status.address`},
		{`;; #Status: {n?: int}`, `;; #Status: {n?: string}`, `invalid status.n: the type changes`},
		{`;; #Status: {phase?: "A" | "B"}`, `;; #Status: {phase: "A", url: string}`, ``},
		{"x: int", "\n// How many.\nx: int", `cosmetic spec.x: the description changes`},
	} {
		var sides [2]*xrd.Definition
		for i, text := range []string{c.old, c.updated} {
			fields, definitions, _ := strings.Cut(text, ";;")
			var err error
			if _, sides[i], err = define(fields, definitions); err != nil {
				t.Fatalf("%s: %v", text, err)
			}
		}
		var got []string
		for _, d := range Compare(sides[0], sides[1]) {
			if d.Class != Compatible {
				got = append(got, fmt.Sprintf("%s %s: %s", classNames[d.Class], d.Path, d.Description))
			}
		}
		want := strings.FieldsFunc(c.want, func(r rune) bool { return r == '\n' })
		right := len(got) == len(want)
		for i := range want {
			right = right && strings.HasPrefix(got[i], want[i])
		}
		if !right {
			t.Errorf("from %s\nto   %s\ngot  %q\nwant %q", c.old, c.updated, got, want)
		}
		if same := Compare(sides[1], sides[1]); len(same) > 0 {
			t.Errorf("%s differs from itself: %v", c.updated, same)
		}
	}
}

func TestUnknownKeywordIsNotSafe(t *testing.T) {
	_, old, err := define(`x: {a?: int}`, "")
	if err != nil {
		t.Fatal(err)
	}
	spec := old.Spec.DeepCopy()
	x := spec.Properties["x"]
	x.XEmbeddedResource = true
	spec.Properties["x"] = x
	got := Compare(old, xrd.New(old.API, spec, nil, xrd.Places{}))
	if len(got) != 1 || got[0].Class != Unclassified || !strings.HasPrefix(got[0].Description, "x-kubernetes-embedded-resource changes") {
		t.Errorf("got %+v", got)
	}
}
