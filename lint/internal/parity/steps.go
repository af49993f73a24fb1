package parity

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// The steps of a module's #Pipeline are not run, so what they may account for is no difference.

func declaredSteps(m *simulate.Module) []contract.Step {
	pipeline := m.Renderer.Declarations().Pipeline
	return slices.Concat(pipeline.Before, pipeline.After)
}

func declaredGaps(m *simulate.Module) []renderer.Gap {
	var gaps []renderer.Gap
	for _, step := range declaredSteps(m) {
		gaps = append(gaps, renderer.Gap{
			Place:   m.Renderer.Place(renderer.PartPipeline, nil),
			Message: fmt.Sprintf("step %q of #Pipeline is not run", step.Step),
		})
	}
	return gaps
}

// leavesToStep reports whether a side declares the step with which the other composes a resource.
func leavesToStep(side, other *simulate.Render, key string) bool {
	return slices.ContainsFunc(declaredSteps(side.Module), func(step contract.Step) bool { return step.Step == other.Result.ComposedBy[key] })
}

// leavesReadiness reports whether a side gives a resource no hint, and has a later step that may.
func leavesReadiness(side *simulate.Render, key string) bool {
	return side.Result.Resources[key].Ready == renderer.Unspecified && len(side.Module.Renderer.Declarations().Pipeline.After) > 0
}
