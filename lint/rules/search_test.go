package rules_test

import (
	"path/filepath"
	"testing"

	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

func BenchmarkSearch(b *testing.B) {
	for _, example := range []string{"webapp", "database", "service"} {
		b.Run(example, func(b *testing.B) {
			for b.Loop() {
				report, err := lint.Check(b.Context(), rules.All(), lint.Options{Paths: []string{filepath.Join("../../examples", example)}})
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(report.Modules[0].Inputs), "inputs")
			}
		})
	}
}
