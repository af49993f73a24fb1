package contract

import (
	"slices"

	"cuelang.org/go/cue"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
)

var contractSpecBinding = &check.Rule{
	ID: "contract/spec-binding", Severity: lint.Error,
	Summary: "out.input.spec is not bound to #Spec",
	Doc:     "The XRD comes from #Spec. Unless the input is unified with it too, the render applies none of its defaults and bounds, and the two drift apart.",
	Remedy:  "write `spec: #Spec` in out.input",
	Hooks:   check.Hooks{Module: cuerule.Module(checkSpecBinding)},
}

func checkSpecBinding(p *cuerule.Pass) error {
	root := p.CUE.Value()
	schema := root.LookupPath(cue.ParsePath("#Spec"))
	if !schema.Exists() || !root.LookupPath(cue.ParsePath("out.input")).Exists() {
		return nil
	}
	// A definition that is added to #Spec shows up wherever #Spec goes, by whatever route.
	marked := root.FillPath(cue.ParsePath("#Spec.#cuegateProbe"), true)
	specPath := cue.MakePath(cue.Str("out"), cue.Str("input"), cue.Str("spec").Optional()) // finds spec! and spec too
	if marked.LookupPath(specPath).LookupPath(cue.ParsePath("#cuegateProbe")).Exists() {
		return nil
	}
	// Both may be names for a third definition.
	if spec := root.LookupPath(specPath); spec.Exists() && madeFrom(spec, cue.Dereference(schema), 0) {
		return nil
	}
	p.Reportf(p.CUE.Place(fieldpath.New("out", "input", "spec")), "out.input.spec is not unified with #Spec, so the render applies none of its defaults and bounds")
	return nil
}

// madeFrom reports whether v is the definition, or a unification with it.
func madeFrom(v, definition cue.Value, depth int) bool {
	v = cue.Dereference(v)
	if v.Pos().IsValid() && v.Pos() == definition.Pos() {
		return true
	}
	const deepest = 8
	op, parts := v.Expr()
	return op == cue.AndOp && depth < deepest && slices.ContainsFunc(parts, func(part cue.Value) bool { return madeFrom(part, definition, depth+1) })
}
