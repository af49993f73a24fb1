package rules

import (
	"slices"
	"testing"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

// BenchmarkWorkloadRules judges the service example's fullest render, as for one generated input.
func BenchmarkWorkloadRules(b *testing.B) {
	measure := check.Hooks{Module: func(p *check.Pass) error {
		fullest := slices.MaxFunc(p.Renders(), func(x, y *simulate.Render) int { return len(x.Objects()) - len(y.Objects()) })
		for b.Loop() {
			p.Judge(fullest)
		}
		return nil
	}}
	options := lint.Options{Paths: []string{"../../examples/service"}, Search: lint.SearchNone, CacheDir: b.TempDir()}
	workloadRules := []*check.Rule{networkWidened, networkBlocked, referenceDangling, referenceKey, referencePort, referenceSelector, secretOwners, workloadPods}
	if _, err := check.Run(b.Context(), check.NewSet(append(workloadRules, &check.Rule{Hooks: measure})...), options); err != nil {
		b.Fatal(err)
	}
}
