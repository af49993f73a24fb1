package simulate

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/crds"
)

// CRDFolder is where a module keeps the CRDs of what it composes.
const CRDFolder = "crds"

// CRDPaths returns the files and folders that the module's CRDs are looked for in.
func (m *Module) CRDPaths() []string {
	var paths []string
	if source.Exists(m.crdFolder) {
		paths = append(paths, m.crdFolder)
	}
	for _, path := range m.Config.CRDs.Paths {
		path = m.Config.Resolve(path)
		if source.Exists(path) {
			paths = append(paths, path)
		}
	}
	return append(paths, m.repositoryCRDs...)
}

// UnreachableError is a package of CRDs that could not be had.
type UnreachableError struct{ error }

// Definition returns the CRD of a kind, or nil. It looks in the module's folder, the
// configured paths, the tree's other modules, Crossplane's own kinds and Packages, in that order.
func (m *Module) Definition(kind schema.GroupKind) (*crds.Definition, error) {
	found, err := m.cluster.definitions.Get(kind, func() (*crds.Definition, error) { return m.ownDefinition(kind) })
	if found == nil && m.fallback != nil {
		return m.fallback.Definition(kind)
	}
	return found, err
}

func (m *Module) ownDefinition(kind schema.GroupKind) (*crds.Definition, error) {
	for _, path := range m.CRDPaths() {
		if found, err := m.Run.CRDs.Find(path, kind); found != nil || err != nil {
			return found, err
		}
	}
	if found := m.treeDefinition(kind); found != nil {
		return found, nil
	}
	return m.packagedDefinition(kind)
}

// composite returns the CRD of the tree's module that defines a kind, or nil.
func (r *Run) composite(kind schema.GroupKind) *crds.Definition {
	for _, target := range r.Named(kind.Group, kind.Kind) {
		if d := r.Module(target).XRD; d != nil && d.CRD != nil && d.API.Group == kind.Group && d.API.Kind == kind.Kind {
			return &crds.Definition{CRD: d.CRD, Place: d.APIPlace(fieldpath.New("kind")), Granted: true}
		}
	}
	return nil
}

// ForeignKinds lists the custom kinds that the module declares or was seen to compose, and
// that neither it nor another module of the tree defines.
func (m *Module) ForeignKinds() []schema.GroupKind {
	if m.Renderer == nil {
		return nil
	}
	var kinds []schema.GroupKind
	for _, declared := range m.Renderer.Declarations().Kinds {
		kinds = append(kinds, schema.GroupKind{Group: declared.Group, Kind: declared.Kind})
	}
	objects := WithWrapped(m.Seen()...)
	builtIn := apiserver.New(nil)
	for _, o := range objects {
		if builtIn.Lookup(fieldpath.Text(o.Body, "apiVersion"), o.GroupKind.Kind).Status == apiserver.Unknown {
			kinds = append(kinds, o.GroupKind)
		}
	}
	slices.SortFunc(kinds, func(a, b schema.GroupKind) int { return cmp.Compare(a.String(), b.String()) })
	return slices.DeleteFunc(slices.Compact(kinds), func(kind schema.GroupKind) bool {
		return m.treeDefinition(kind) != nil || slices.ContainsFunc(objects, func(o *Object) bool { return o.Defines(kind) })
	})
}

// Declared returns the entry of #Kinds for a kind, and its name.
func (m *Module) Declared(kind schema.GroupKind) (name string, declared contract.Kind, ok bool) {
	for candidate, entry := range m.Renderer.Declarations().Kinds {
		if entry.Group == kind.Group && entry.Kind == kind.Kind && (!ok || candidate < name) {
			name = candidate
			declared = entry
			ok = true
		}
	}
	return name, declared, ok
}

// KindsIn lists the kinds of a group that one of CRDPaths defines.
func (m *Module) KindsIn(path, group string) []string { return m.Run.CRDs.Kinds(path, group) }

// CurrentDigest returns the digest that a package's tag points at.
func (m *Module) CurrentDigest(tagged string) (string, error) {
	tag, err := m.Run.OCI.Reference(tagged)
	if err != nil {
		return "", err
	}
	digest, err := m.Run.OCI.Resolve(m.Run.Ctx, tag)
	return digest.DigestStr(), err
}
