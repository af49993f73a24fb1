package review

import (
	"slices"

	"github.com/cuegate/cuegate/contract"
)

// declaresStep reports whether the head's #Pipeline keeps a step of the base. Those steps are not run,
// so what the step composed is missing from the head's render, and is not deleted.
func (c *comparison) declaresStep(name string) bool {
	pipeline := c.head.Renderer.Declarations().Pipeline
	return slices.ContainsFunc(slices.Concat(pipeline.Before, pipeline.After), func(s contract.Step) bool { return s.Step == name })
}
