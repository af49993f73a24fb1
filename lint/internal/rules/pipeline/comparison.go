package pipeline

import (
	"encoding/json"
	"fmt"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/schemapath"
)

var pipelineComparison = &check.Rule{
	ID: "pipeline/comparison", Severity: lint.Warning,
	Summary: "A field is compared with a misspelt value of its enum",
	Doc: "The XRD allows no such value, so `eq`, `ne` or a match transform always has the same result. " +
		"It is reported only where the text resembles a value of the enum that nothing compares the field with.",
	Remedy: "compare the field with a value of its enum",
	Hooks:  check.Hooks{Enabled: isComposition, Module: checkComparisons},
}

func checkComparisons(p *check.Pass) error {
	all := compositionOf(p).Comparisons()
	for _, comparison := range all {
		below, _ := step.Below(comparison.Path, step.CompositePath...)
		values := enumTexts(schemapath.Field(compositionOf(p).Schema(), below))
		if comparison.Text == "" || slices.Contains(values, comparison.Text) {
			continue
		}
		untested := slices.DeleteFunc(values, func(value string) bool {
			return slices.ContainsFunc(all, func(other step.Comparison) bool {
				return other.Text == value && slices.Equal(other.Path, comparison.Path)
			})
		})
		if meant := suggest.Closest(comparison.Text, untested); meant != "" {
			p.Report(lint.Finding{
				Place: comparison.Place, Path: step.Spell(below),
				Message: fmt.Sprintf("%s is never %q, since its enum lacks that value", step.Spell(below), comparison.Text),
				Remedy:  fmt.Sprintf("write %q", meant),
			})
		}
	}
	return nil
}

func enumTexts(field *extv1.JSONSchemaProps) []string {
	if field == nil {
		return nil
	}
	var texts []string
	for _, value := range field.Enum {
		var text string
		if json.Unmarshal(value.Raw, &text) == nil {
			texts = append(texts, text)
		}
	}
	return texts
}
