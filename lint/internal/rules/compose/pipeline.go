package compose

import (
	"github.com/cuegate/cuegate/internal/crossplane/pipeline"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var composePipeline = &check.Rule{
	ID: "compose/pipeline", Severity: lint.Error,
	Summary: "Crossplane would reject a step of #Pipeline, or could not install its function",
	Doc:     "The steps go into the published Composition, and their functions into the Configuration's dependsOn. Without this rule the error would first show when you publish.",
	Hooks:   check.Hooks{Module: checkPipeline},
}

func checkPipeline(p *check.Pass) error {
	if at, err := pipeline.Fault(p.Renderer.Declarations().Pipeline); err != nil {
		p.Reportf(p.Renderer.Place(renderer.PartPipeline, at), "#Pipeline: %v", err)
	}
	return nil
}
