package ignore

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/data/source"
)

// Among lines that only look like comments, each real one is found, and covers the next line of code.
func TestCommentsCoverTheirLines(t *testing.T) {
	const text = marker + " a/b why not"
	for file, form := range map[string]struct {
		comment string
		filler  []string
		code    []string
	}{
		"f.cue": {"// " + text, []string{"", "\t// A remark."}, []string{
			"#A: 1", `a: "// ` + text + `"`, `a: #"5" disk"#`, `a: '"'`, `a: "\("x")"`, "a: [1, 2]",
		}},
		"f.txtar": {"# " + text, []string{"", "#commented: out", "  # A remark."}, []string{"a: 1", `a: "# ` + text + `"`, `a: "b \" c"`}},
	} {
		r := rand.New(rand.NewPCG(9, 10))
		for range 300 {
			var lines []string
			var want []int
			for range 1 + r.IntN(5) {
				code, place := form.code[r.IntN(len(form.code))], r.IntN(3)
				if place == 0 {
					lines = append(lines, "\t"+form.comment)
				}
				for range r.IntN(3) {
					lines = append(lines, form.filler[r.IntN(len(form.filler))])
				}
				if place == 1 {
					code += " " + form.comment
				}
				if lines = append(lines, code); place < 2 {
					want = append(want, len(lines))
				}
			}
			data := strings.Join(lines, "\n")
			found := scan(file, []byte(data))
			var got []int
			for line := range len(lines) + 1 {
				if c := found.Covering("a/b", source.Line(file, line)); c != nil && c.Reason == "why not" {
					got = append(got, line)
				}
			}
			if !slices.Equal(got, want) || len(found) != len(want) {
				t.Fatalf("%s\ncovers %v, want %v", data, got, want)
			}
		}
	}
}

func TestOnlyAWholeCommentCovers(t *testing.T) {
	for _, comment := range []string{marker, marker + " a/b", marker + " a/c why", marker + "d a/b why", "see " + marker + " a/b why"} {
		if scan("f.cue", fmt.Appendf(nil, "a: 1 // %s\n", comment)).Covering("a/b", source.Line("f.cue", 1)) != nil {
			t.Errorf("%q covers", comment)
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add("// " + marker + " a/b why\na: \"\"\"\n\t# " + marker + "\n\t\"\"\" // " + marker + " c/d\n")
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Split(text, "\n")
		for _, c := range append(scan("f.cue", []byte(text)), scan("f.txtar", []byte(text))...) {
			if !strings.Contains(lines[c.Place.Line-1][c.Place.Column-1:], marker) || c.Target > len(lines) || c.Target != 0 && c.Target < c.Place.Line {
				t.Fatalf("%+v", c)
			}
		}
	})
}
