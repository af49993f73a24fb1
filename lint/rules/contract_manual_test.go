package rules_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/manualtest"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

// The module in docs/contract.md passes, with the fixtures in docs/fixtures.md.
func TestContractManualExamples(t *testing.T) {
	blocks := func(page string) [][]string {
		text, err := os.ReadFile("../../docs/" + page)
		if err != nil {
			t.Fatal(err)
		}
		return regexp.MustCompile("(?s)```\\w*\n(.*?)```").FindAllStringSubmatch(string(text), -1)
	}
	cases := blocks("fixtures.md")
	dir := writeTree(t, map[string]string{
		"cue.mod/module.cue": starter["cue.mod/module.cue"], "web.cue": blocks("contract.md")[0][1],
		"tests/first.txtar": cases[0][1], "tests/steps.txtar": cases[len(cases)-1][1],
	})
	report, err := rules.Check(t.Context(), lint.Options{Paths: []string{dir}, CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	if len(report.Findings) > 0 || report.Modules[0].Fixtures != 2 {
		t.Errorf("%+v", report)
	}
}

// Each of these pages has a whole module that imports the library, and a fixture for it.
func TestManualModulesWithTheLibrary(t *testing.T) {
	for _, page := range []string{"connections.md", "kinds.md"} {
		dir := manualtest.Module(t, "../../docs/"+page)
		report, err := rules.Check(t.Context(), lint.Options{Paths: []string{dir}, CacheDir: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range report.Findings {
			if f.Severity != lint.Notice {
				t.Errorf("%s: line %d of %s: %s [%s]", page, f.Line, f.File, f.Message, f.Rule)
			}
		}
	}
}
