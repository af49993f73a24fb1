// Package cuerule is for the rules that are about CUE itself. Their hooks take this package's Pass,
// and run only for a CUE module that loads.
package cuerule

import (
	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/renderer/cuemodule"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/check"
)

// Pass is a check.Pass with the module's CUE.
type Pass struct {
	*check.Pass
	CUE *engine.Module
	// Refs returns the references in the module's package.
	Refs func() *refs.Graph
	// Observed returns what the module does with observed objects.
	Observed func() *cuemodule.ObservedUse
}

// Of returns the pass with its CUE, if it is on a CUE module.
func Of(p *check.Pass) (*Pass, bool) {
	module, isCUE := p.Renderer.(*cuemodule.Module)
	if !isCUE {
		return nil, false
	}
	return &Pass{Pass: p, CUE: module.CUE, Refs: module.Refs, Observed: module.Observed}, true
}

// Module makes a Module hook.
func Module(hook func(*Pass) error) func(*check.Pass) error {
	return func(p *check.Pass) error {
		if pass, isCUE := Of(p); isCUE {
			return hook(pass)
		}
		return nil
	}
}

// Each makes a Render or an Object hook.
func Each[T any](hook func(*Pass, T)) func(*check.Pass, T) {
	return func(p *check.Pass, subject T) {
		if pass, isCUE := Of(p); isCUE {
			hook(pass, subject)
		}
	}
}

// Evaluated returns a render with its CUE values.
func Evaluated(r *simulate.Render) *engine.Result { return cuemodule.Evaluated(r.Result) }
