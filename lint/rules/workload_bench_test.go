package rules

import (
	"path"
	"slices"
	"testing"

	"github.com/cuegate/cuegate/internal/stage"
	"github.com/cuegate/cuegate/lint"
)

// BenchmarkWorkloadRules judges the service example's fullest render, as for one generated input.
func BenchmarkWorkloadRules(b *testing.B) {
	measure := &lint.Rule{ID: "bench/measure", Hooks: lint.Hooks{Module: func(p *lint.Pass) error {
		fullest := slices.MaxFunc(p.Renders(), func(x, y *stage.Render) int { return len(x.Objects()) - len(y.Objects()) })
		for b.Loop() {
			p.Judge(fullest)
		}
		return nil
	}}}
	options := lint.Options{Paths: []string{"../../examples/service"}, Search: stage.SearchNone, CacheDir: b.TempDir()}
	workloadRules := slices.DeleteFunc(All(), func(rule *lint.Rule) bool {
		return !slices.Contains([]string{"network", "reference", "secret", "workload"}, path.Dir(rule.ID))
	})
	if _, err := lint.Check(b.Context(), append(workloadRules, measure), options); err != nil {
		b.Fatal(err)
	}
}
