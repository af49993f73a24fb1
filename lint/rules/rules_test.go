package rules_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/rules"
)

func TestEveryRuleIsDocumented(t *testing.T) {
	seen, id := map[string]bool{}, regexp.MustCompile(`^[a-z]+/[a-z]+(-[a-z]+)*$`)
	for _, rule := range rules.All() {
		if !id.MatchString(rule.ID) || seen[rule.ID] {
			t.Errorf("the ID %q is malformed or taken", rule.ID)
		}
		seen[rule.ID] = true
		if rule.Summary == "" || rule.Doc == "" || rule.Severity == "" {
			t.Errorf("%s lacks a summary, a reason or a severity", rule.ID)
		}
	}
}

func TestARuleThatPanicsCostsOnlyItsOwnCheck(t *testing.T) {
	t.Parallel()
	for name, hooks := range map[string]check.Hooks{
		"module": {Module: func(*check.Pass) error { panic("hunter2") }},
		"render": {Render: func(*check.Pass, *simulate.Render) { panic("hunter2") }},
	} {
		list := check.NewSet(
			&check.Rule{ID: "test/panics", Hooks: hooks},
			&check.Rule{ID: "test/reports", Hooks: check.Hooks{Module: func(p *check.Pass) error { p.Reportf(p.Top, "reached"); return nil }}},
		)
		report, err := check.Run(t.Context(), list, lint.Options{Paths: []string{writeTree(t, starter)}})
		if err == nil || !strings.Contains(err.Error(), "test/panics") || strings.Contains(err.Error(), "hunter2") || len(report.Findings) != 1 {
			t.Errorf("%s: got %v and %+v", name, err, report)
		}
	}
}
