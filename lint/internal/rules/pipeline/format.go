package pipeline

import (
	"fmt"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

// checkFormats tries the patches' formats on values of their sources' types, since no render may have a value for a status.
func checkFormats(p *check.Pass) error {
	composed := schemasOf(p)
	for _, format := range compositionOf(p).Formats() {
		isReported := slices.ContainsFunc(p.Reported(), func(f lint.Finding) bool { return source.SameLine(f.Place, format.Place) })
		if isReported || p.CausedOn(format.Place) {
			continue
		}
		choices := make([][]any, len(format.Values))
		for i, path := range format.Values {
			choices[i] = samplesOf(composed.inRequest(p, path), format.Doubles)
		}
		if text := step.Placeholder(bestResult(format.Text, choices)); strings.HasPrefix(text, "%!") {
			p.Report(describePlaceholder(lint.Finding{Message: "what the patch writes"}, text, step.Origin{Format: format.Place}))
		}
	}
	return nil
}

// samplesOf returns a value of each Go type that a field may have.
func samplesOf(field *extv1.JSONSchemaProps, doubles bool) []any {
	numbers := []any{1.0}
	if !doubles {
		numbers = append(numbers, int64(1))
	}
	switch {
	case field == nil:
	case field.Type == "string":
		return []any{"a"}
	case field.Type == "boolean":
		return []any{true}
	case field.Type == "integer" || field.Type == "number":
		return numbers
	}
	return append(numbers, "a", true)
}

// bestResult formats, for each value, the choice that suits its verb best.
func bestResult(format string, choices [][]any) string {
	values := make([]any, len(choices))
	for i := range choices {
		values[i] = choices[i][0]
	}
	faults := func() int { return strings.Count(fmt.Sprintf(format, values...), "%!") }
	for i := range choices {
		for _, choice := range choices[i] {
			before := faults()
			kept := values[i]
			values[i] = choice
			if faults() >= before {
				values[i] = kept
			}
		}
	}
	return fmt.Sprintf(format, values...)
}
