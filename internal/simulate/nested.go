package simulate

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
)

// Nested returns the tree's APIs that implement a kind which m composes. They are m's own copies,
// so rendering with one does not disturb that API's check. Each has its own Secrets.
func (m *Module) Nested(kind schema.GroupKind) []*Module {
	return m.nested.Get(kind, func() []*Module {
		var all []*Module
		for _, target := range m.Run.Named(kind.Group, kind.Kind) {
			inner := m.Run.Module(target)
			if inner.XRD == nil || inner.Renderer == nil || inner.XRD.API.Group != kind.Group || inner.XRD.API.Kind != kind.Kind {
				continue
			}
			own := inner.Under(inner.Settings())
			own.Secrets = &secrets.Set{}
			own.initSecrets()
			own.hideDefaults()
			all = append(all, own)
		}
		return all
	})
}

// Implementing returns those of Nested that Crossplane may select for an XR. Where the XR
// selects none of them, any may stand for the one that it does.
func (m *Module) Implementing(xr Manifest) []*Module {
	all := m.Nested(xr.GroupKind)
	selected := slices.DeleteFunc(slices.Clone(all), func(inner *Module) bool { return !inner.maySelect(xr) })
	if len(selected) == 0 {
		return all
	}
	return selected
}

// maySelect reports whether Crossplane may give an XR this Composition.
func (m *Module) maySelect(xr Manifest) bool {
	if m.Manifests == nil || m.Manifests.CompositionObject == nil {
		return true
	}
	return m.mayGet(xr.Value, manifests.ChoiceOf(m.Manifests.CompositionObject))
}

// mayGet reports whether Crossplane may give an XR or a claim one of the XRD's Compositions.
func (m *Module) mayGet(xr any, choice manifests.Choice) bool {
	selection := manifests.SelectionOf(xr)
	definition := m.XRD.XRD.Spec
	switch {
	case definition.EnforcedCompositionRef != nil:
		return definition.EnforcedCompositionRef.Name == choice.Name
	case definition.DefaultCompositionRef != nil && !selection.Name.Written && !selection.Labels.Written:
		return definition.DefaultCompositionRef.Name == choice.Name
	}
	return selection.Admits(choice)
}

// RenderXR renders an XR that another API composes. It returns nil where the XRD or the render rejects it.
func (m *Module) RenderXR(xr Manifest, observed map[string]renderer.Object) *Render {
	if m.Gate() == nil {
		return nil
	}
	in := renderer.Input{Name: cmp.Or(xr.Name, inputs.DefaultName), Observed: observed}
	in.Metadata, _ = xr.Get("metadata").Value.(renderer.Object)
	if m.Scope != contract.ScopeCluster {
		in.Namespace = cmp.Or(xr.Namespace, inputs.DefaultNamespace)
	}
	spec, _ := xr.Get("spec").Value.(renderer.Object)
	stored, refusals := m.Gate().Admit(inputs.Manifest(m.XRD.API, in.Name, in.Namespace, spec))
	if len(refusals) > 0 {
		return nil
	}
	in.Spec, _ = stored["spec"].(renderer.Object)
	r := m.Reconcile(Origin{}, in, nil)
	if r.Err == nil {
		return r
	}
	// It may need an environment, a context or required objects, which only its fixtures can give.
	for _, fixture := range m.Renders() {
		if fixture.Err != nil || len(fixture.Input.Environment)+len(fixture.Input.Context)+len(fixture.Cluster) == 0 {
			continue
		}
		in.Environment = fixture.Input.Environment
		in.Context = fixture.Input.Context
		r = m.Reconcile(Origin{}, in, fixture.Cluster)
		if r.Err == nil {
			return r
		}
	}
	return nil
}
