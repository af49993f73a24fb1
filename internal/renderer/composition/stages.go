package composition

import (
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// Stage is a step of the pipeline, or what Crossplane 1 did itself for a field of the spec.
type Stage struct {
	StepInfo
	// Step is nil where its input is invalid.
	Step step.Step
}

// Stages returns all that runs in a reconcile, in order.
func (c *Composition) Stages() []Stage {
	var stages []Stage
	for _, s := range c.stages {
		info := s.StepInfo
		info.Place = info.Place.Or(c.Place(renderer.PartResources, nil))
		stages = append(stages, Stage{StepInfo: info, Step: s.step})
	}
	return stages
}

// Environment returns the environment as the last step left it.
func (o *Outcome) Environment() renderer.Object {
	given, _ := o.Context[step.EnvironmentKey].(renderer.Object)
	environment := step.CarryObject(given)
	// The functions name it, and a module's is data alone.
	delete(environment, "apiVersion")
	delete(environment, "kind")
	return environment
}
