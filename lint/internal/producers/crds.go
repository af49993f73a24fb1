package producers

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// Origin is what says that a kind will be served.
type Origin int

// The origins, in the order in which they are asked.
const (
	Nobody     Origin = iota
	Rendered          // the module renders its CRD or XRD
	InKinds           // #Kinds declares it
	Composite         // a module of the repository defines it
	InSources         // a source of CRDs has it
	Platform          // Kubernetes or Crossplane serves it
	InRequires        // #Requires declares it
)

// Serving is how a kind comes to be served.
type Serving struct {
	Origin Origin
	// Versions are the served ones. AnyVersion is set where the origin does not say.
	Versions   []string
	AnyVersion bool
	// Definition is the CRD or XRD that the module renders, now or later, and VersionsPath leads to its versions.
	Definition   *simulate.Object
	VersionsPath fieldpath.Path
	// Place is where any other origin gives the versions.
	Place source.Place
	// Installers are the module's resources that must take effect first.
	Installers []*simulate.Object
}

// Serves reports whether the kind is served in a version, or in any where that is "".
func (s Serving) Serves(version string) bool {
	return s.AnyVersion || slices.Contains(s.Versions, version) || version == "" && len(s.Versions) > 0
}

var crossplaneGroups = []string{"apiextensions.crossplane.io", "ops.crossplane.io", "pkg.crossplane.io", "protection.crossplane.io"}

// Kind tells how a required kind comes to be served. An error is a source of CRDs that cannot be read.
func Kind(r *simulate.Render, need contract.RequiredCRD) (Serving, error) {
	m, kind := r.Module, schema.GroupKind{Group: need.Group, Kind: need.Kind}
	if s, ok := renderedKind(r, kind); ok {
		return s, nil
	}
	if slices.ContainsFunc(m.Renders(), func(other *simulate.Render) bool { _, ok := renderedKind(other, kind); return ok }) {
		for later := range r.Later() {
			if s, ok := renderedKind(later, kind); ok {
				return s, nil
			}
		}
	}
	if name, declared, ok := m.Declared(kind); ok {
		s := Serving{Origin: InKinds, Versions: declared.ServedVersions, Place: m.Renderer.Place(renderer.PartKinds, fieldpath.New(name, "version"))}
		for _, key := range declared.InstalledBy {
			if o := r.Object(key); o != nil {
				s.Installers = append(s.Installers, o)
			}
		}
		return s, nil
	}
	found, err := m.Definition(kind)
	if err != nil || found == nil {
		return promisedKind(m, need), err
	}
	s := Serving{Origin: InSources, Place: found.Place}
	if m.InTree(kind) {
		s.Origin = Composite
	}
	for _, version := range found.CRD.Spec.Versions {
		if version.Served {
			s.Versions = append(s.Versions, version.Name)
		}
	}
	return s, nil
}

func renderedKind(r *simulate.Render, kind schema.GroupKind) (Serving, bool) {
	for _, o := range r.Objects() {
		m := o.Manifest()
		if m.GroupKind.Kind != "CustomResourceDefinition" && m.GroupKind.Kind != "CompositeResourceDefinition" ||
			m.Text("spec", "group") != kind.Group || m.Text("spec", "names", "kind") != kind.Kind {
			continue
		}
		s := Serving{Origin: Rendered, Definition: o, VersionsPath: m.Path.Key("spec", "versions"), Installers: []*simulate.Object{o}}
		for _, version := range m.Items("spec", "versions") {
			if version.Get("served").Value == true {
				s.Versions = append(s.Versions, version.Text("name"))
			}
		}
		return s, true
	}
	return Serving{}, false
}

// promisedKind covers the kinds for which there is no CRD to read.
func promisedKind(m *simulate.Module, need contract.RequiredCRD) (s Serving) {
	if slices.Contains(crossplaneGroups, need.Group) {
		return Serving{Origin: Platform, AnyVersion: true}
	}
	for _, version := range []string{"v1", "v2", need.Version} {
		if !slices.Contains(s.Versions, version) && m.Server().Lookup(need.Group+"/"+version, need.Kind).Status == apiserver.BuiltIn {
			s.Origin = Platform
			s.Versions = append(s.Versions, version)
		}
	}
	if s.Origin == Platform {
		return s
	}
	requires := m.Contracts().Requires
	for i, declared := range requires.CRDs {
		if declared.Group != need.Group || declared.Kind != need.Kind {
			continue
		}
		s.Origin = InRequires
		if declared.Version == "" {
			s.AnyVersion = true
		} else {
			s.Versions, s.Place = append(s.Versions, declared.Version), requires.Place(fieldpath.New("crds").Index(i).Key("version"))
		}
	}
	return s
}
