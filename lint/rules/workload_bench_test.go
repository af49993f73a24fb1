package rules

import (
	"path"
	"slices"
	"testing"

	"github.com/cuegate/cuegate/internal/check"
	"github.com/cuegate/cuegate/internal/stage"
)

// BenchmarkWorkloadRules judges the service example's fullest render, as for one generated input.
func BenchmarkWorkloadRules(b *testing.B) {
	measure := check.Hooks{Module: func(p *check.Pass) error {
		fullest := slices.MaxFunc(p.Renders(), func(x, y *stage.Render) int { return len(x.Objects()) - len(y.Objects()) })
		for b.Loop() {
			p.Judge(fullest)
		}
		return nil
	}}
	options := stage.Options{Paths: []string{"../../examples/service"}, Search: stage.SearchNone, CacheDir: b.TempDir()}
	workloadRules := check.Only(Set(), func(id string) bool {
		return slices.Contains([]string{"network", "reference", "secret", "workload"}, path.Dir(id))
	})
	if _, err := check.Run(b.Context(), check.Then(workloadRules, measure), options); err != nil {
		b.Fatal(err)
	}
}
