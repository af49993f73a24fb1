package rules_test

import (
	"os"
	"regexp"
	"testing"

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
