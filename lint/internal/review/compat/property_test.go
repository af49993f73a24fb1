package compat

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/customresource"
	"github.com/cuegate/cuegate/internal/testing/schematest"
)

var pairs = flag.Int("pairs", 120, "how many random changes to a schema to try")

// edits are changes to a #Spec's text. Each is also made the other way round.
var edits = [][2]string{
	{`"?:`, `":`}, {`"!:`, `"?:`}, {`"!:`, `":`}, {`"b"?:`, `"e"?:`}, {`{"a"`, `{"e"?: int, "a"`}, {`{"a"`, `{"e": *1 | int, "a"`}, {`{"a"`, `{"e": int, "a"`},
	{`, ...`, ``}, {`(null | `, `(`}, {`(*`, `(`}, {`int`, `number`}, {`string`, `strings.MaxRunes(1)`}, {`bool`, `true`},
	{`>=1`, `>=2`}, {`>=1`, `>0`}, {`<10`, `<9`}, {`<=1.5`, `<1.5`}, {`>=0.5`, `>0.5`}, {`!=7`, `!=0`}, {`uint8`, `uint16`}, {`MultipleOf(3)`, `MultipleOf(6)`},
	{`1 | 2 | 4`, `1 | 2`}, {`1 | 2.5`, `>=1 & <=2.5`}, {`"a" | "b"`, `"a" | "b" | "c"`}, {`"a" | "b"`, `=~"^[a-c]$"`},
	{`[0-9]+$`, `[0-9]$`}, {`=~"^a"`, `=~"a"`}, {`!~"z$"`, `!~"[bz]$"`}, {`MaxRunes(2)`, `MaxRunes(1)`}, {`MinRunes(1)`, `MinRunes(2)`},
	{`HasPrefix("a.")`, `HasPrefix("a")`}, {`<"d"`, `<"c"`}, {`net.IPv4`, `(net.IP)`}, {`matchN(1,`, `matchN(>=1,`}, {`matchN(<=1,`, `matchN(1,`},
	{`MinItems(1)`, `MinItems(2)`}, {`MaxItems(2)`, `MaxItems(1)`}, {` & list.UniqueItems()`, ``}, {`MinFields(1)`, `MinFields(2)`}, {`MaxFields(1)`, `MaxFields(2)`},
	{`[string]`, `[=~"^k"]`}, {`=~"^k"`, `=~"^k1"`}, {`{...}`, `{a?: {...}}`},
}

func edit(random *rand.Rand, text string) string {
	for {
		e, way := edits[random.IntN(len(edits))], random.IntN(2)
		if from, to := e[way], e[1-way]; from != "" && strings.Contains(text, from) {
			parts := strings.Split(text, from)
			i := 1 + random.IntN(len(parts)-1)
			return strings.Join(parts[:i], from) + to + strings.Join(parts[i:], from)
		}
	}
}

// Where Compare finds no break, the API server admits under the new CRD what it stored under the old.
func TestSafeMeansAdmitted(t *testing.T) {
	safe, specs, confirmed := 0, 0, 0
	for seed := range uint64(*pairs) {
		random := rand.New(rand.NewPCG(seed, 1))
		sample := schematest.Generate(seed, 20)
		texts := []string{sample.Fields + ";;" + sample.Definitions, ""}
		if texts[1] = edit(random, texts[0]); random.IntN(4) == 0 {
			texts[1] = edit(random, texts[1])
		}
		var module schematest.Module
		var sides []*xrd.Definition
		var kinds []*customresource.Kind
		for _, text := range texts {
			fields, definitions, _ := strings.Cut(text, ";;")
			m, d, err := define(fields, definitions)
			if err != nil || slices.ContainsFunc(d.Validate(), xrd.Problem.IsError) {
				break
			}
			kind, err := customresource.New(d.CRD)
			if err != nil {
				t.Fatal(err)
			}
			module, sides, kinds = m, append(sides, d), append(kinds, kind)
		}
		if len(sides) < 2 {
			continue
		}
		for _, way := range [][2]int{{0, 1}, {1, 0}} {
			from, to := way[0], way[1]
			differences := Compare(sides[from], sides[to])
			breaks := slices.ContainsFunc(differences, func(d Difference) bool { return d.Class.Breaks() })
			if !breaks && len(differences) > 0 {
				safe++
			}
			for _, spec := range sample.Specs {
				manifest := module.Composite(spec)
				verdict := kinds[from].Apply(manifest, nil)
				if verdict.Stored == nil {
					continue
				}
				stored := verdict.Stored.Object()
				_, problems := kinds[to].Admit(stored)
				// The manifest must last too, unless the server dropped or replaced a part of it.
				if len(problems) == 0 && !slices.ContainsFunc(fieldpath.Diff(manifest, stored), func(d fieldpath.Difference) bool { return !d.Added }) {
					_, problems = kinds[to].Admit(manifest)
				}
				if len(problems) > 0 && breaks {
					confirmed++
					break
				} else if len(problems) > 0 {
					t.Fatalf("seed %d: called safe\nfrom %s\nto   %s\nbut %s is refused: %v\n%v", seed, texts[from], texts[to], spec, problems, differences)
				} else if !breaks {
					specs++
				}
			}
		}
	}
	t.Logf("%d safe changes held on %d specs; %d breaks were confirmed by a spec", safe, specs, confirmed)
	if safe < *pairs/4 || confirmed < *pairs/4 {
		t.Error("too few changes of one sort for the test to mean much")
	}
}

// Whatever two patterns and a length say of a text, they say of one that distinguish returns.
func FuzzDistinguish(f *testing.F) {
	patterns := []string{`^[a-z]+$`, `a`, `(?i)^k\b`, `(?m)^b$`, `^(ab)*$`, `.\z`, `\Bé`, `^\PL{2}`, ``}
	texts := []string{"", "a", "abab", "\u212a-", "a\nb\n", "-é", "aé", "12", "\n"}
	for i, a := range patterns {
		for _, b := range patterns[:i] {
			for _, text := range texts {
				f.Add(a, b, uint8(i), text)
			}
		}
	}
	f.Fuzz(func(t *testing.T, a, b string, length uint8, text string) {
		found, complete := distinguish([]string{a, b}, []int64{int64(length)})
		if !complete || !utf8.ValidString(text) {
			return
		}
		first, second := regexp.MustCompile(a), regexp.MustCompile(b)
		class := func(s string) [3]bool {
			return [3]bool{first.MatchString(s), second.MatchString(s), utf8.RuneCountInString(s) >= int(length)}
		}
		if !slices.ContainsFunc(found, func(s string) bool { return class(s) == class(text) }) {
			t.Errorf("nothing in %q is like %q", found, text)
		}
	})
}

func TestDistinguishGivesUp(t *testing.T) {
	if _, complete := distinguish([]string{`a[ab]{40}$`}, nil); complete {
		t.Error("2^40 states were searched")
	}
}
