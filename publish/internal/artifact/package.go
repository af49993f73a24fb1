package artifact

import (
	"fmt"
	"slices"

	"cuelang.org/go/mod/module"
	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"github.com/google/go-containerregistry/pkg/name"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/publish"
)

// A package is a Configuration that its author wrote: a crossplane.yaml, with the XRDs and
// Compositions below it. They are published as they are, and the record lists each with its digest.

// PackageLayout places a package under a registry by its name. A Configuration reference, if given, is used as it is.
func (p *Publisher) PackageLayout(name, version, registry, configuration string) (*Layout, error) {
	if configuration == "" {
		prefix, _, err := parsePrefix(p.Client, registry)
		if err != nil {
			return nil, err
		}
		configuration = prefix + "/" + name + ":" + version
	}
	layout, err := p.ConfigurationLayout(module.Version{}, "", configuration)
	if err != nil {
		return nil, err
	}
	layout.flat = true
	return layout, nil
}

// Package is a Configuration as its author wrote it.
type Package struct {
	Tag     name.Tag
	Meta    renderer.Object
	Objects []renderer.Object
	// Metadata become the image's labels and annotations.
	Metadata map[string]string
	Source   publish.Source
}

// Release returns the release of the package.
func (p Package) Release() (*Release, error) {
	documents := []any{p.Meta}
	for _, object := range p.Objects {
		documents = append(documents, object)
	}
	stream, err := xpkg.Marshal(documents...)
	if err != nil {
		return nil, err
	}
	r, err := newRelease(p.Tag, fieldpath.Text(p.Meta, "metadata", "name"), stream, p.Metadata, p.Source)
	if err != nil {
		return nil, err
	}
	r.Record.Contents, err = contentsOf(stream)
	return r, err
}

func contentsOf(stream xpkg.Stream) ([]publish.Content, error) {
	documents, err := stream.Documents()
	if err != nil {
		return nil, err
	}
	var contents []publish.Content
	for _, document := range documents {
		var object metav1.PartialObjectMetadata
		if err := yaml.Unmarshal(document.YAML, &object); err != nil {
			return nil, err
		}
		contents = append(contents, publish.Content{Kind: document.Kind, Name: object.Name, Digest: oci.Sum(document.YAML).String()})
	}
	return contents, nil
}

// checkContents checks that the Configuration holds what its record lists, and nothing else.
func (v *verifier) checkContents() error {
	held, err := contentsOf(v.stream)
	if err != nil {
		return err
	}
	for _, content := range held {
		if !slices.Contains(v.record.Contents, content) {
			return fmt.Errorf("the Configuration holds a %s %q that is not in the record, or differs from it", content.Kind, content.Name)
		}
	}
	if len(held) != len(v.record.Contents) {
		return fmt.Errorf("the record lists %d objects, and the Configuration holds %d", len(v.record.Contents), len(held))
	}
	return nil
}

// checkCompositions checks that each Composition whose XRD is in the package is for its referenceable version.
func (v *verifier) checkCompositions() error {
	documents, err := v.stream.Documents()
	if err != nil {
		return err
	}
	referenceable := map[schema.GroupKind]string{}
	var compositions []fieldpath.Field
	for _, document := range documents {
		var body renderer.Object
		if err := yaml.Unmarshal(document.YAML, &body); err != nil {
			return err
		}
		object := fieldpath.Root(body)
		if document.Kind == xpv1.CompositionKind {
			compositions = append(compositions, object)
		}
		for _, version := range object.Items("spec", "versions") {
			if version.Get("referenceable").Value == true {
				referenceable[schema.GroupKind{Group: object.Text("spec", "group"), Kind: object.Text("spec", "names", "kind")}] = version.Text("name")
			}
		}
	}
	for _, composition := range compositions {
		name := composition.Text("metadata", "name")
		typeRef := composition.Get("spec", "compositeTypeRef")
		kind := schema.FromAPIVersionAndKind(typeRef.Text("apiVersion"), typeRef.Text("kind"))
		version, defined := referenceable[kind.GroupKind()]
		if !defined {
			v.notice("the Composition %q is for %s, whose XRD is not in this package", name, kind.GroupKind())
		} else if version != kind.Version {
			return fmt.Errorf("the Composition %q is for %s, but the referenceable version of its XRD is %s", name, kind.Version, version)
		}
	}
	return nil
}
