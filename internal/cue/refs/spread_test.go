package refs

import (
	"slices"
	"strings"
	"testing"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"
)

func TestSpread(t *testing.T) {
	// Each case says what the reference that ends in .it may read. A question mark is an uncertain read.
	for text, want := range map[string]string{
		`x: input.db.it`: "db.it",
		`let A = input.db, let B = A.status, x: B.it`:                          "db.status.it",
		`_a: *input.db | {}, x: _a.it`:                                         "db.it",
		`_a: [if input.db != _|_ {input.db}, {}][0], x: _a.it`:                 "db.it",
		`x: [for c in *input.db.items | [] {c.it}]`:                            "db.items.*.it",
		`x: input[other.key].it`:                                               "*.it",
		`_all: {a: input.db, b: input.vpc}, x: _all.b.it`:                      "vpc.it",
		`#F: {o: _, v: o.it}, a: #F & {o: input.db}`:                           "db.it",
		`#F: {o: _, let S = o.s, v: S.it}, a: #F & {o: input.db}`:              "db.s.it",
		`#F: {o: _, v: o.it}, a: (#F & {o: input.db}).v`:                       "db.it",
		`#F: {o: _}, a: #F & {o: input.db}, b: #F & {o: input.vpc}, x: b.o.it`: "vpc.it",
		`#F: {o: _, v: o.it}, a: #F & {o: input.db}, b: #F & {o: input.vpc}`:   "db.it vpc.it",

		`_a: {input.db, it: 1}, x: _a.it`:                                   "db.it ?",
		`_a: *input.db | other.db, x: _a.it`:                                "db.it ?",
		`_a: [if true {input.db}, other.db][0], x: _a.it`:                   "db.it ?",
		`#F: {o: _, v: o.it}, a: #F & {o: input.db}, b: #F & {o: other.db}`: "db.it ?",
		`#F: {o: _, v: o.it}, a: #F & {o: input.db}, b: #F & {o: it: 1}`:    "db.it ?",

		`x: other.db.it`: "",
		`_all: {a: input.db, b: other.db}, x: _all.b.it`: "",
		`a: b, b: a, c: {d: c, e: input}, x: a.it`:       "",
	} {
		file, err := parser.ParseFile("f.cue", "input: _, other: _\n"+text)
		if err != nil {
			t.Fatal(text, err)
		}
		var got []string
		for _, read := range Build([]*ast.File{file}).Spread(Seed{At: Path{"input"}}).Reads() {
			if last := read.Parts[0].Path; len(last) == 0 || last[len(last)-1] != "it" {
				continue
			}
			for _, part := range read.Parts {
				got = append(got, strings.ReplaceAll(strings.Join(part.Path, "."), Any, "*"))
			}
			got = slices.Compact(slices.Sorted(slices.Values(got)))
			if !read.Certain {
				got = append(got, "?")
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
