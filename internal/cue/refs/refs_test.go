package refs

import (
	"testing"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"
)

func TestDependences(t *testing.T) {
	for text, want := range map[string]bool{
		`want: input.seen.a`:                                     true,
		`want: input["seen"].a`:                                  true,
		`want: "\(len(input.seen))"`:                             true,
		`want: f(input)`:                                         true,
		`let A = input, let B = A.seen, want: B.a`:               true,
		`X=input: _, want: X.seen`:                               true,
		`_a: _b, _b: input.seen, want: _a.x`:                     true,
		`if input.seen.a != _|_ {want: a: 1}`:                    true,
		`want: {for k, _ in input.seen {(k): 1}}`:                true,
		`want: (input.seen.key): 1`:                              true,
		`want: table[input.seen.key]`:                            true,
		`want: *input.seen.a | 1`:                                true,
		`want: [if input.seen.a {1}, 2][0]`:                      true,
		`#F: {x: _, y: x}, want: (#F & {x: input.seen}).y`:       true,
		`#F: {x: _, y: x.seen}, _f: #F & {x: input}, want: _f.y`: true,
		`a: {if input.seen.b {c: 1}}, want: a.c`:                 true,
		`a: [string]: input.seen.b, want: a.c`:                   true,
		`a: {b: {c: {}, d: y: input.seen}, for k in table {(k): b.c & b.d}}, want: a.x.y`:   true,
		`a: {for k, v in b {(k): v}}, b: {c: x: a.d.y.z, d: y: z: input.seen}, want: a.c.x`: true,

		`want: input.spec.a`:                                                   false,
		`want: input.spec[input.spec.key]`:                                     false,
		`want: input.spec.seen`:                                                false,
		`want: {input: seen: 1, a: input.seen}`:                                false,
		`want: {for item in input.spec {a: item.seen}}`:                        false,
		`a: {b: input.seen, c: input.spec}, want: a.c`:                         false,
		`a: close({b: input.seen, c: input.spec}), want: a.c`:                  false,
		`a: {if input.seen.b {b: 1}, c: 2}, want: a.c`:                         false,
		`a: {for k, v in input.seen {(k): v}, c: 2}, want: a.c`:                false,
		`#F: {x: _, y: x.spec}, _f: #F & {x: input}, want: _f.y`:               false,
		`#F: {x: _, y: x}, a: #F & {x: input.seen}, want: (#F & {x: 1}).y`:     false,
		`a: {b: {c: {}, d: {}}, for k in table {(k): b.c & b.d}}, want: a.x.y`: false,
		`#L: {next?: #L}, a: b, b: a, want: [#L, a]`:                           false,
	} {
		file, err := parser.ParseFile("f.cue", "input: _, table: _\n"+text)
		if err != nil {
			t.Fatal(text, err)
		}
		if got := Build([]*ast.File{file}).Dependences(Path{"want"}, Path{"input", "seen"}); (len(got) > 0) != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

// The computed label may stand for "base", and so each step would lead to two longer paths.
func TestLiteralsOfEntriesThatAreMadeFromTheirSiblings(t *testing.T) {
	file, err := parser.ParseFile("f.cue", `a: {base: {one: y: 1, two: y: 2}, for k in ["x"] {(k): base.one & base.two}}`)
	if err != nil {
		t.Fatal(err)
	}
	if got := Build([]*ast.File{file}).Literals(Path{"a", "x", "y"}); len(got) != 2 || got[0].Value != "1" || got[1].Value != "2" {
		t.Errorf("got %v", got)
	}
}
