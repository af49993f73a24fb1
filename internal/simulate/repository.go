package simulate

import (
	"path/filepath"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/crds"
	"github.com/cuegate/cuegate/internal/project/manifests"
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

// asInCrossplaneV1 returns one of Crossplane's own kinds for an XRD that may well run on Crossplane 1.
// That still serves an EnvironmentConfig of v1alpha1, and has no successor to Usage.
func (m *Module) asInCrossplaneV1(own *crds.Definition) *crds.Definition {
	if m.XRD == nil || !m.XRD.Legacy || own.CRD.Spec.Group != manifests.XRDKind.Group {
		return own
	}
	crd := own.CRD.DeepCopy()
	switch crd.Spec.Names.Kind {
	case "EnvironmentConfig":
		alpha := crd.Spec.Versions[0]
		alpha.Name = "v1alpha1"
		alpha.Storage = false
		crd.Spec.Versions = append(crd.Spec.Versions, alpha)
	case "Usage":
		for i := range crd.Spec.Versions {
			crd.Spec.Versions[i].Deprecated = false
			crd.Spec.Versions[i].DeprecationWarning = nil
		}
	}
	return &crds.Definition{CRD: crd, Place: own.Place, Granted: own.Granted}
}
