// Package cuemodule is the renderer of CUE modules. It renders through the engine, as the function
// in the cluster does, and reads the module's source for the search.
package cuemodule

import (
	"errors"
	"sync"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Module is a loaded CUE module, as a renderer.Renderer.
type Module struct {
	CUE *engine.Module
	// Refs returns the references in the module's package.
	Refs func() *refs.Graph
	// Observed returns what the module does with observed objects.
	Observed func() *ObservedUse
}

// New returns the renderer of a loaded module.
func New(loaded *engine.Module) *Module {
	m := &Module{CUE: loaded, Refs: sync.OnceValue(func() *refs.Graph { return refs.Build(loaded.Files()) })}
	m.Observed = sync.OnceValue(func() *ObservedUse { return readObserved(m.Refs()) })
	return m
}

// Render makes one call of the function.
func (m *Module) Render(in renderer.Input) (*renderer.Result, *renderer.Failure) {
	return answer(m.CUE.Render(in))
}

// Reconcile renders, and renders again with what the requirements select.
func (m *Module) Reconcile(in renderer.Input, cluster []renderer.Object) (*renderer.Result, map[string][]renderer.Object, *renderer.Failure) {
	evaluated, delivered, err := m.CUE.Reconcile(in, cluster)
	result, failure := answer(evaluated, err)
	return result, delivered, failure
}

func answer(r *engine.Result, err error) (*renderer.Result, *renderer.Failure) {
	if failure, failed := errors.AsType[*renderer.Failure](err); failed {
		return nil, failure
	}
	return &renderer.Result{
		Resources: r.Resources, Held: r.Held, Unceded: r.Unceded, Status: r.Status, Requirements: r.Requirements,
		Conditions: r.Conditions, Events: r.Events, Context: r.Context, Locator: locator{r},
	}, nil
}

// Evaluated returns the engine's form of one of this package's results, or nil for nil.
func Evaluated(result *renderer.Result) *engine.Result {
	if result == nil {
		return nil
	}
	return result.Locator.(locator).Result
}

type locator struct{ *engine.Result }

func (l locator) WrittenEmpty(path fieldpath.Path) bool {
	node := locate.Lookup(l.Value(), fieldpath.New("out").Join(path)).Source()
	if field, ok := node.(*ast.Field); ok {
		node = field.Value
	}
	literal, ok := node.(*ast.StructLit)
	return ok && len(literal.Elts) == 0
}

// Observes reports whether the module opted in to observed resources, or to their connection details.
func (m *Module) Observes() bool {
	return m.CUE.Observes() || m.CUE.Takes(engine.InputConnectionDetails)
}

// Declarations returns #Kinds, #Requires and #Pipeline.
func (m *Module) Declarations() renderer.Declarations { return m.CUE.Declarations() }

// Owns reports whether a file is the author's.
func (m *Module) Owns(file string) bool { return m.CUE.Owns(file) }

var parts = map[renderer.Part]fieldpath.Path{
	renderer.PartTransform: fieldpath.New("out"),
	renderer.PartInput:     fieldpath.New("out", "input"),
	renderer.PartResources: fieldpath.New("out", "resources"),
	renderer.PartSpec:      fieldpath.New("#Spec"),
	renderer.PartScope:     fieldpath.New("#API", "scope"),
	renderer.PartKinds:     fieldpath.New("#Kinds"),
	renderer.PartRequires:  fieldpath.New("#Requires"),
	renderer.PartPipeline:  fieldpath.New("#Pipeline"),
}

// Place returns the line of a path below a part of the contract.
func (m *Module) Place(part renderer.Part, below fieldpath.Path) source.Place {
	return m.CUE.Place(parts[part].Join(below))
}

// Scope returns #API.scope, even where the rest of #API gives no XRD, or "".
func (m *Module) Scope() string {
	scope, _ := m.CUE.Value().LookupPath(cue.ParsePath("#API.scope")).String()
	return scope
}

// Reading returns what the module's references and literals tell.
func (m *Module) Reading() renderer.Reading { return reading{m} }
