package simulate

import (
	"cmp"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
)

// FixtureManifest returns the xr.yaml of a fixture that gives this module, and no other, an input again.
func (m *Module) FixtureManifest(in renderer.Input) renderer.Object {
	xr := inputs.Manifest(m.XRD.API, in.Name, in.Namespace, in.Spec)
	if claim := m.XRD.ClaimKind(); claim != "" && !in.Unclaimed {
		xr["kind"] = claim
		xr["metadata"].(renderer.Object)["namespace"] = cmp.Or(in.Namespace, inputs.DefaultNamespace)
	}
	if m.Manifests == nil || !slices.Contains(m.Manifests.Neighbours, m.XRD.API.Kind) {
		return xr
	}
	// The Compositions of a folder share its fixtures.
	selection := renderer.Object{"compositionRef": renderer.Object{"name": m.Name}}
	if !m.XRD.Legacy {
		selection = renderer.Object{"crossplane": selection}
	}
	return fieldpath.Merge(xr, renderer.Object{"spec": selection})
}
