package xpkg

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// The kinds of package.
const (
	KindConfiguration = "Configuration"
	KindFunction      = "Function"
	KindProvider      = "Provider"
)

const (
	// APIVersion is that of the objects which install packages.
	APIVersion     = "pkg.crossplane.io/v1"
	metaAPIVersion = "meta." + APIVersion
)

// Meta says what goes into a package's crossplane.yaml.
type Meta struct {
	// Kind is KindConfiguration or KindFunction.
	Kind string
	Name string
	// Annotations are copied to the package's revision in the cluster.
	Annotations map[string]string
	// Crossplane is the range of Crossplane versions that may install it. Empty means any.
	Crossplane   string
	DependsOn    []Dependency
	Capabilities []string
}

// MetaDocument is crossplane.yaml.
type MetaDocument struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              metaSpec `json:"spec"`
}

type metaSpec struct {
	Crossplane   *constraint      `json:"crossplane,omitempty"`
	DependsOn    []metaDependency `json:"dependsOn,omitempty"`
	Capabilities []string         `json:"capabilities,omitempty"`
}

type constraint struct {
	Version string `json:"version"`
}

// metaDependency is the form that every version of Crossplane with functions reads.
type metaDependency struct {
	Function      string `json:"function,omitempty"`
	Provider      string `json:"provider,omitempty"`
	Configuration string `json:"configuration,omitempty"`
	Version       string `json:"version"`
}

// Document returns the package's crossplane.yaml.
func (m Meta) Document() (*MetaDocument, error) {
	if faults := validation.IsDNS1123Subdomain(m.Name); len(faults) > 0 {
		return nil, fmt.Errorf("%q is not a valid name for a %s: %s", m.Name, m.Kind, strings.Join(faults, "; "))
	}
	document := &MetaDocument{
		TypeMeta:   metav1.TypeMeta{APIVersion: metaAPIVersion, Kind: m.Kind},
		ObjectMeta: metav1.ObjectMeta{Name: m.Name, Annotations: m.Annotations},
		Spec:       metaSpec{Capabilities: m.Capabilities},
	}
	if m.Crossplane != "" {
		if _, err := semver.NewConstraint(m.Crossplane); err != nil {
			return nil, fmt.Errorf("the Crossplane constraint %q is not a semantic version range, such as >=v2.0.0", m.Crossplane)
		}
		document.Spec.Crossplane = &constraint{Version: m.Crossplane}
	}
	for _, dependency := range m.DependsOn {
		entry := metaDependency{Version: dependency.Version}
		switch dependency.Kind {
		case KindProvider:
			entry.Provider = dependency.Package
		case KindConfiguration:
			entry.Configuration = dependency.Package
		default:
			entry.Function = dependency.Package
		}
		document.Spec.DependsOn = append(document.Spec.DependsOn, entry)
	}
	return document, nil
}

// Dependencies returns the packages that the package depends on.
func (d *MetaDocument) Dependencies() []Dependency {
	var dependencies []Dependency
	for _, entry := range d.Spec.DependsOn {
		dependency := Dependency{Package: cmp.Or(entry.Function, entry.Provider, entry.Configuration), Version: entry.Version}
		switch {
		case entry.Provider != "":
			dependency.Kind = KindProvider
		case entry.Configuration != "":
			dependency.Kind = KindConfiguration
		}
		dependencies = append(dependencies, dependency)
	}
	return dependencies
}
