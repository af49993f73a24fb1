package fix

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cuegate/cuegate/lint"
)

func TestApply(t *testing.T) {
	lines := func(from, to int, text string) lint.Fix { return lint.Fix{Line: from, EndLine: to, Text: text} }
	for name, c := range map[string]struct {
		before, after string
		fixes         []lint.Fix
		skipped       int
		fails         bool
	}{
		"out of order":    {before: "a\nb\nc\n", after: "A\nA\nb\n", fixes: []lint.Fix{lines(3, 3, ""), lines(1, 1, "A\nA\n")}},
		"CRLF and BOM":    {before: "\ufeffa\r\nb\r\nc", after: "\ufeffA\r\nb\r\nC\r\n", fixes: []lint.Fix{lines(1, 1, "A\n"), lines(3, 3, "C\n")}},
		"mixed line ends": {before: "a\r\nb\nc\r\n", after: "a\r\nB\nc\r\n", fixes: []lint.Fix{lines(2, 2, "B\n")}},
		"overlap":         {before: "a\nb\nc\n", after: "X\nc\n", fixes: []lint.Fix{lines(1, 2, "X\n"), lines(2, 3, "Y\n")}, skipped: 1},
		"same fix twice":  {before: "a\n", after: "A\n", fixes: []lint.Fix{lines(1, 1, "A\n"), lines(1, 1, "A\n")}},
		"past the end":    {before: "a\n", after: "a\n", fixes: []lint.Fix{lines(1, 1, "A\n"), lines(2, 2, "B\n")}, fails: true},
		"UTF-16":          {before: "\xff\xfea\x00", after: "\xff\xfea\x00", fixes: []lint.Fix{lines(1, 1, "A\n")}, fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := &lint.Report{Root: t.TempDir(), Findings: []lint.Finding{{Place: lint.Place{File: "unfixable.cue"}}}}
			path := filepath.Join(r.Root, "a.cue")
			if err := os.WriteFile(path, []byte(c.before), 0o644); err != nil {
				t.Fatal(err)
			}
			for _, fix := range c.fixes {
				r.Findings = append(r.Findings, lint.Finding{Place: lint.Place{File: "a.cue"}, Fix: &fix})
			}
			result, err := Apply(r)
			if (err != nil) != c.fails || result.Skipped != c.skipped || (!c.fails && result.Applied != len(c.fixes)-c.skipped) {
				t.Errorf("got %+v, %v", result, err)
			}
			if got, _ := os.ReadFile(path); string(got) != c.after {
				t.Errorf("got %q, want %q", got, c.after)
			}
		})
	}
}
