package composition

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// Generator is the source of a Composition that a program wrote. It knows more than the steps' inputs tell.
type Generator interface {
	// StandIn returns what is known of a step whose function is not run, or nil.
	StandIn(name string) *StandIn
	// Origin returns where the source gives a field of a composed object, if it does.
	Origin(xr renderer.Object, name string, object renderer.Object, path fieldpath.Path) (step.Origin, bool)
	// Word says how to write a remedy in the source, or is "" where the Composition's wording will do.
	Word(renderer.Remedy) string
}

// StandIn takes the place of a step that is not run.
type StandIn struct {
	// Consequence says what is checked, and what is left out.
	Consequence string
	// Cause and Remedy are set where allowing an image would not help.
	Cause, Remedy string
	// Apply changes a forked state as the step is known to.
	Apply func(xr renderer.Object, state *step.State)
}
