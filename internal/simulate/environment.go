package simulate

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/cuemodule"
)

// MissingEnvironment returns why a CUE module can never render in the Composition that is published for it:
// it needs an environment, and no step supplies one. It is nil for any other API.
func (m *Module) MissingEnvironment() *renderer.Problem {
	module, isCUE := m.Renderer.(*cuemodule.Module)
	if !isCUE || m.Run.Options.EnvironmentSupplied {
		return nil
	}
	// Any earlier function may fill the environment.
	pipeline := module.Declarations().Pipeline
	if len(pipeline.EnvironmentConfigs) > 0 || len(pipeline.Before) > 0 {
		return nil
	}
	if required := module.RequiredEnvironment(); len(required) > 0 {
		path := fieldpath.New("environment", required[0])
		return &renderer.Problem{Place: module.Place(renderer.PartInput, path), Message: path.String() + " is required", Deliberate: true}
	}

	var first *renderer.Problem
	for _, r := range m.Renders() {
		if r.Err != nil {
			continue
		}
		if len(r.Input.Environment) == 0 {
			return nil
		}
		in := r.Input
		in.Environment = nil
		bare := m.Render(Origin{Fixture: r.Fixture, File: r.File}, in)
		if bare.Err == nil {
			return nil
		}
		if first == nil {
			first = &bare.Err.Problems[0]
		}
	}
	return first
}
