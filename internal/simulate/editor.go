package simulate

import (
	"bytes"

	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
)

// Editor is the API server with one XR stored, which a user may edit.
type Editor struct {
	gate  *Gate
	input renderer.Input
	// stored is nil where no rule reads the old XR. An edit is then checked as a create, which costs less.
	stored *apply.Stored
}

// Editor stores the XR of an input. It returns nil where the CRD rejects it.
func (g *Gate) Editor(in renderer.Input) *Editor {
	e := &Editor{gate: g, input: in}
	stored := e.apply(in.Spec)
	if stored == nil {
		return nil
	}
	if e.hasTransitionRules() {
		e.stored = stored
	}
	return e
}

// Edit returns a spec with the CRD's defaults, or nil where the CRD rejects the step to it, as it
// does for an immutable field. The stored XR stays as it was.
func (e *Editor) Edit(spec renderer.Object) renderer.Object {
	stored := e.apply(spec)
	if stored == nil {
		return nil
	}
	defaulted, _ := stored.Object()["spec"].(renderer.Object)
	if defaulted == nil {
		return renderer.Object{}
	}
	return defaulted
}

func (e *Editor) hasTransitionRules() bool {
	return bytes.Contains(marshal(e.gate.definition.CRD.Spec.Versions), []byte("oldSelf"))
}

func (e *Editor) apply(spec renderer.Object) *apply.Stored {
	if spec == nil {
		spec = renderer.Object{}
	}
	return e.gate.Kind.Store(inputs.Manifest(e.gate.API(), e.input.Name, e.input.Namespace, spec), e.stored)
}
