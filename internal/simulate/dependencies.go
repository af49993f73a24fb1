package simulate

import (
	"cmp"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/crds"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/lint"
)

// DeclaredPackages lists the providers and Configurations of the module's #Requires.
func (m *Module) DeclaredPackages() []xpkg.Declared {
	if m.Renderer == nil {
		return nil
	}
	return xpkg.DeclaredIn(m.Renderer.Declarations().Requires)
}

func (m *Module) declaredPackages() []crds.PackageRef {
	var refs []crds.PackageRef
	for _, declared := range m.DeclaredPackages() {
		at := m.Renderer.Place(renderer.PartRequires, declared.Path.Key("package"))
		refs = append(refs, crds.PackageRef{Package: declared.Package, Version: declared.Version, Place: at})
	}
	return refs
}

// CustomObjects returns the first object that was seen of each kind that neither Kubernetes, Crossplane nor
// the module itself defines. The manifests in wrappers are left out, since they may go to another cluster.
func (m *Module) CustomObjects() []*Object {
	seen := m.Seen()
	var objects []*Object
	told := map[schema.GroupKind]bool{}
	for _, o := range seen {
		kind := o.GroupKind
		if told[kind] || kind.Group == "" || o.Kind.Status != apiserver.Custom && o.Kind.Status != apiserver.Unknown {
			continue
		}
		told[kind] = true
		isOwn := m.XRD != nil && m.XRD.API.Group == kind.Group && m.XRD.API.Kind == kind.Kind
		isRendered := slices.ContainsFunc(seen, func(other *Object) bool { return other.Defines(kind) })
		if !isOwn && !isRendered && crds.OfCrossplane(kind) == nil {
			objects = append(objects, o)
		}
	}
	slices.SortFunc(objects, func(a, b *Object) int { return cmp.Compare(a.GroupKind.String(), b.GroupKind.String()) })
	return objects
}

// nestedModule returns the tree's CUE module that defines a kind, or nil.
func (m *Module) nestedModule(kind schema.GroupKind) *Module {
	for _, inner := range m.Nested(kind) {
		if inner.Format == discover.CUEModule {
			return inner
		}
	}
	return nil
}

// Supplies reports whether installing the module's release defines a kind, by way of the APIs that it nests
// and the packages that it or they declare. If not, unread lists the packages that could not be looked in.
func (m *Module) Supplies(kind schema.GroupKind) (supplied bool, unread []*source.Error) {
	if m.nestedModule(kind) != nil {
		return true, nil
	}
	refs := m.declaredPackages()
	for _, o := range m.CustomObjects() {
		if inner := m.nestedModule(o.GroupKind); inner != nil {
			refs = append(refs, inner.declaredPackages()...)
		}
	}
	// A provider's whole package in the repository answers without a registry.
	for _, folder := range m.CRDPaths() {
		provider := m.Run.CRDs.ProviderOf(folder, kind)
		if slices.ContainsFunc(refs, func(ref crds.PackageRef) bool { return path.Base(ref.Package) == provider }) {
			return true, nil
		}
	}
	search, _ := m.Run.CRDs.SearchPackages(m.Run.Ctx, refs, kind) // only a Required package gives an error
	return search.Found != nil, search.Unfetched
}

// Dependencies returns what the module's release must bring with it, beside the packages that it declares.
// It is zero for a module with a cue.mod of its own that declares none: its author installs those things.
func (m *Module) Dependencies() lint.Dependencies {
	var found lint.Dependencies
	declares := len(m.DeclaredPackages()) > 0
	if m.Format != discover.CUEModule || !declares && m.Dir == discover.ModuleRoot(m.Dir) {
		return found
	}
	for _, o := range m.CustomObjects() {
		kind := o.GroupKind
		if inner := m.nestedModule(kind); inner != nil {
			found.Nested = append(found.Nested, inner.Dir)
		} else if managed.Is(m.CRD(kind), o.Body) {
			name := m.Plural(kind, o.Kind) + "." + kind.Group
			found.Managed = append(found.Managed, name)
			if _, _, declared := m.Declared(kind); o.Kind.Plural == "" && !declared {
				found.Guessed = append(found.Guessed, name)
			}
		}
	}
	return found
}
