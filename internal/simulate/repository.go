package simulate

import (
	"path/filepath"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/crds"
)

// repositoryCRDPaths returns where an ordinary Composition's CRDs lie with no configuration:
// in a crds folder above it, or in any other file of the repository.
func (m *Module) repositoryCRDPaths() []string {
	if m.Manifests == nil {
		return nil
	}
	var paths []string
	for dir := m.Dir; dir != m.Manifests.Root && source.Within(dir, m.Manifests.Root); {
		dir = filepath.Dir(dir)
		if folder := filepath.Join(dir, CRDFolder); source.Exists(folder) {
			paths = append(paths, folder)
		}
	}
	return append(paths, m.Manifests.CRDs...)
}

// treeDefinition returns the CRD of a kind that another API of the tree defines, or nil.
func (m *Module) treeDefinition(kind schema.GroupKind) *crds.Definition {
	var nested *xrd.Definition
	if m.Manifests != nil {
		nested = m.Manifests.NestedXRD(kind)
	}
	if nested == nil {
		return m.Run.composite(kind)
	}
	found := &crds.Definition{CRD: nested.CRD, Place: nested.APIPlace(fieldpath.New("kind")), Granted: true}
	if kind.Kind != nested.API.Kind {
		found.CRD = nested.Claim
	}
	if found.CRD == nil {
		return nil
	}
	return found
}

// asInCrossplaneV1 serves an EnvironmentConfig as v1alpha1 too, where the XRD may well run on Crossplane 1.
func (m *Module) asInCrossplaneV1(own *crds.Definition) *crds.Definition {
	if m.XRD == nil || !m.XRD.Legacy || own.CRD.Spec.Names.Kind != "EnvironmentConfig" {
		return own
	}
	crd := own.CRD.DeepCopy()
	alpha := crd.Spec.Versions[0]
	alpha.Name = "v1alpha1"
	alpha.Storage = false
	crd.Spec.Versions = append(crd.Spec.Versions, alpha)
	return &crds.Definition{CRD: crd, Place: own.Place, Granted: own.Granted}
}
