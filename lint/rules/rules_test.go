package rules_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/stage"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

func TestEveryRuleIsDocumented(t *testing.T) {
	seen, id := map[string]bool{}, regexp.MustCompile(`^[a-z]+/[a-z]+(-[a-z]+)*$`)
	for _, rule := range rules.All() {
		if !id.MatchString(rule.ID) || seen[rule.ID] {
			t.Errorf("the ID %q is malformed or taken", rule.ID)
		}
		if seen[rule.ID] = true; rule.Summary == "" || rule.Doc == "" || rule.Remedy == "" || rule.Severity == "" {
			t.Errorf("%s lacks a summary, a reason, a remedy or a severity", rule.ID)
		}
	}
}

func TestARuleThatPanicsCostsOnlyItsOwnCheck(t *testing.T) {
	t.Parallel()
	for name, hooks := range map[string]lint.Hooks{
		"module": {Module: func(*lint.Pass) error { panic("hunter2") }},
		"render": {Render: func(*lint.Pass, *stage.Render) { panic("hunter2") }},
	} {
		list := []*lint.Rule{
			{ID: "test/panics", Hooks: hooks},
			{ID: "test/reports", Hooks: lint.Hooks{Module: func(p *lint.Pass) error { p.Reportf(p.Top(), "reached"); return nil }}},
		}
		report, err := lint.Check(t.Context(), list, lint.Options{Paths: []string{writeTree(t, starter)}})
		if err == nil || !strings.Contains(err.Error(), "test/panics") || strings.Contains(err.Error(), "hunter2") || len(report.Findings) != 1 {
			t.Errorf("%s: got %v and %+v", name, err, report)
		}
	}
}
