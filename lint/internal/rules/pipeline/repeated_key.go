package pipeline

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var pipelineRepeatedKey = &check.Rule{
	ID: "pipeline/repeated-key", Severity: lint.Warning,
	Summary: "A template writes one key twice in one mapping",
	Doc:     "The function keeps the last one, and drops the earlier with all that is below it. A key that overrides what an action printed is not reported.",
	Remedy:  "merge the two, or remove one; between two objects, add ---",
	Hooks:   check.Hooks{Enabled: isComposition, Module: checkRepeatedKeys},
}

func checkRepeatedKeys(p *check.Pass) error {
	const maxFormsOfOneObject = 4
	forms := map[string]int{}
	for _, o := range p.Seen() {
		forms[o.Key]++
		if forms[o.Key] > maxFormsOfOneObject {
			continue
		}
		outcome := composition.OutcomeOf(o.Render.Result)
		reported := false
		fieldpath.Walk(o.Body, func(path fieldpath.Path, _ any) bool {
			if reported {
				return false // after a missing ---, every key is repeated
			}
			origin := outcome.Origin(fieldpath.New("resources", o.Key, "object").Join(path))
			// One line that a range repeats depends on the XR, and is often meant.
			if !origin.Shadows.IsZero() && origin.Shadows != origin.Label {
				f := finding.About(o, path, "%s is written twice, so the earlier one is lost", path)
				f.Place = origin.Label
				f.Related = []lint.Related{{Place: origin.Shadows, Message: "it is first written here"}}
				p.Report(f)
				reported = true
			}
			return true
		})
	}
	return nil
}
