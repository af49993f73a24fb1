package rules_test

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

// Each story that --add writes must be a fixture that runs, and that shows the fault with no search for it.
func TestAddedStoriesAreFixturesWithSteps(t *testing.T) {
	for name, c := range map[string]struct{ rule, section, status string }{
		"edit-refused": {"lifecycle/edit-refused", "2/xr.yaml", "pass"},
		"positional":   {"lifecycle/positional-key", "2/xr.yaml", "pass"},
		"edit-deletes": {"lifecycle/edit-deletes", "2/xr.yaml", "fail"},
		"cycle":        {"lifecycle/cycle", "2/observed.yaml", "fail"},
		"claim-wait":   {"lifecycle/claim-wait", "1/observed.yaml", "fail"},
	} {
		t.Run(name, func(t *testing.T) {
			archive, err := txtar.ParseFile("testdata/lifecycle/" + name + ".txtar")
			if err != nil {
				t.Fatal(err)
			}
			files, _, _ := unpack(archive)
			dir := writeTree(t, files)
			check := func(add bool) *lint.Report {
				report, err := rules.Check(t.Context(), lint.Options{Paths: []string{dir}, Add: add, CacheDir: t.TempDir()})
				if err != nil {
					t.Fatal(err)
				}
				return report
			}
			added := check(true).Modules[0].Added
			i := slices.IndexFunc(added, func(file string) bool { return strings.Contains(file, path.Base(c.rule)) })
			if i < 0 {
				t.Fatalf("added %v", added)
			}
			text, err := os.ReadFile(filepath.Join(dir, added[i]))
			if err != nil || !strings.Contains(string(text), "-- "+c.section+" --") {
				t.Fatalf("%v: no section %s in\n%s", err, c.section, text)
			}
			report := check(false)
			want := lint.FixtureResult{Name: strings.TrimSuffix(path.Base(added[i]), ".txtar"), Status: c.status}
			isWanted := func(r lint.FixtureResult) bool { return r.Name == want.Name && r.Status == want.Status }
			if !slices.ContainsFunc(report.Modules[0].Results, isWanted) {
				t.Errorf("got %v, want %v for\n%s", report.Modules[0].Results, want, text)
			}
			if !slices.ContainsFunc(report.Findings, func(f lint.Finding) bool { return f.Rule == c.rule }) {
				t.Errorf("%s is no longer reported", c.rule)
			}
			if again := check(true).Modules[0].Added; slices.ContainsFunc(again, func(file string) bool { return strings.Contains(file, path.Base(c.rule)) }) {
				t.Errorf("added again: %v", again)
			}
		})
	}
}
