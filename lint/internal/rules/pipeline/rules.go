// Package pipeline holds the rules that are about the templates and the patches of ordinary Compositions.
package pipeline

import (
	"slices"

	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/check"
)

// Rules lists the family.
var Rules = []*check.Rule{
	pipelineInput,
	pipelineUnchecked,
	pipelineMode,
	pipelineVersion,
	pipelinePlaceholder,
	pipelineRepeatedName,
	pipelineRepeatedKey,
	pipelineUnknownSource,
	pipelineUnknownTarget,
	pipelineOverwritten,
	pipelineAnnotation,
	pipelineLostZero,
	pipelineComparison,
	pipelineConnection,
	pipelineUnstable,
	pipelineNeverReady,
}

func isComposition(p *check.Pass) bool {
	_, is := p.Renderer.(*composition.Composition)
	return is
}

// compositionOf is for the rules that isComposition enables.
func compositionOf(p *check.Pass) *composition.Composition {
	return p.Renderer.(*composition.Composition)
}

// seenRenders returns the renders that show an object: the fixtures', then some of the search's.
func seenRenders(p *check.Pass) []*simulate.Render {
	var renders []*simulate.Render
	for _, o := range p.Seen() {
		renders = append(renders, o.Render)
	}
	return slices.Compact(renders)
}
