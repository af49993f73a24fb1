package simulate

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/crds"
)

// Packages lists the Crossplane packages that CRDs are looked for in: the configured ones, those
// that the API declares, and those that the repository installs.
func (m *Module) Packages() []crds.PackageRef {
	var refs []crds.PackageRef
	for i, reference := range m.Config.CRDs.Packages {
		at := m.Config.Place(fieldpath.New("crds", "packages").Index(i))
		refs = append(refs, crds.PackageRef{Package: reference, Place: at, Required: true})
	}
	refs = append(refs, m.declaredPackages()...)
	return append(refs, m.Run.CRDs.Installed(m.Dir, m.Run.Root)...)
}

// packagedDefinition returns the CRD of a kind from Crossplane itself or from a package, or nil.
func (m *Module) packagedDefinition(kind schema.GroupKind) (*crds.Definition, error) {
	if own := crds.OfCrossplane(kind); own != nil {
		return m.asInCrossplaneV1(own), nil
	}
	search, err := m.Run.CRDs.SearchPackages(m.Run.Ctx, m.Packages(), kind)
	if err != nil {
		return nil, UnreachableError{err}
	}
	return search.Found, nil
}

// UnfetchedPackages lists the packages that might define a kind which has no CRD, and could not be read.
func (m *Module) UnfetchedPackages(kind schema.GroupKind) []*source.Error {
	search, _ := m.Run.CRDs.SearchPackages(m.Run.Ctx, m.Packages(), kind) // Definition returns the error
	return search.Unfetched
}

// noSuchKind returns an error if a kind which has no CRD is one that its provider is known to lack.
func (m *Module) noSuchKind(kind schema.GroupKind) error {
	search, _ := m.Run.CRDs.SearchPackages(m.Run.Ctx, m.Packages(), kind) // Definition returns the error
	lack := search.Lacking
	for _, path := range m.CRDPaths() {
		lack = cmp.Or(lack, m.Run.CRDs.Lacking(path, kind))
	}
	if lack == nil {
		return nil
	}
	return &apiserver.NoSuchKindError{Owner: lack.Provider, Meant: lack.Meant}
}
