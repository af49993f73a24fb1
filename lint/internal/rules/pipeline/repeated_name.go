package pipeline

import (
	"fmt"
	"reflect"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var pipelineRepeatedName = &check.Rule{
	ID: "pipeline/repeated-name", Severity: lint.Warning,
	Summary: "Two objects of one step have one resource name",
	Doc:     "The later one silently takes the place of the earlier, which is never created, or is deleted. A later step may replace an earlier step's object on purpose, and is not reported.",
	Remedy:  "give each object its own resource name; in a range, build it from the fields that make an item unique",
	Hooks:   check.Hooks{Enabled: isComposition, Render: checkRepeatedNames},
}

func checkRepeatedNames(p *check.Pass, r *simulate.Render) {
	for _, replaced := range finding.FirstFew(composition.OutcomeOf(r.Result).Replaced) {
		// The same object twice loses nothing.
		if reflect.DeepEqual(replaced.Lost.Object, replaced.Won.Object) {
			continue
		}
		if step.Placeholder(replaced.Name) != "" {
			continue // pipeline/placeholder says why the names are equal
		}
		f := lint.Finding{
			Place: replaced.Won.Trace.NamePlace(), Resource: replaced.Name, Cause: "repeated", Constraint: renderer.Remedy{Kind: renderer.Exclude},
			Message: fmt.Sprintf("two objects have the resource name %q, so the earlier %s is lost", replaced.Name, replaced.Lost.Object["kind"]),
		}
		if earlier := replaced.Lost.Trace.NamePlace(); earlier != f.Place {
			f.Related = []lint.Related{{Place: earlier, Message: "the earlier one is named here"}}
		}
		p.Report(f)
	}
}
