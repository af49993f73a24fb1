package loader

import (
	"cmp"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/renderer/composition/external"
)

// Manifests are the objects of a repository that an ordinary Composition, or an XRD with none, is made of.
type Manifests struct {
	manifests.Sources
	// These are nil where Sources names none.
	CompositionObject, XRDObject, StrayObject *manifests.Object

	reader manifests.Reader
	nested memo.Map[manifests.Ref, *xrd.Definition]
}

// Object reads one of the objects that Sources names. It returns nil for one that cannot be parsed.
func (m *Manifests) Object(ref manifests.Ref) *manifests.Object {
	object, err := m.reader.Read(ref)
	if err != nil || object.Doc == nil {
		return nil
	}
	return object
}

// NestedXRD returns the repository's XRD of a kind that the Composition composes, as an XR or as a claim.
func (m *Manifests) NestedXRD(kind schema.GroupKind) *xrd.Definition {
	for _, ref := range m.Nested {
		object := m.Object(ref)
		if object == nil || !object.Defines(kind) {
			continue
		}
		return m.nested.Get(ref, func() *xrd.Definition {
			definition, _ := xrd.Read(object.Doc) // its own check reports its problems
			return definition
		})
	}
	return nil
}

func (l *Loader) loadComposition(api *API, access *external.Access) {
	m := &Manifests{Sources: api.Sources()}
	api.Manifests = m
	api.ExampleObjects = m.examples
	api.Name = cmp.Or(api.Object, filepath.Base(api.File))
	files := m.ownFiles()
	api.Files = func() []string { return files }

	if m.XRD == nil && m.Composition == nil {
		m.StrayObject, api.LoadErr = m.read(m.Stray)
		return
	}
	m.XRDObject, api.LoadErr = m.read(m.XRD)
	if api.LoadErr != nil {
		return
	}
	if m.XRDObject != nil {
		api.Top = m.XRDObject.Place()
		api.XRD, api.XRDProblems = xrd.Read(m.XRDObject.Doc)
	}
	m.CompositionObject, api.LoadErr = m.read(m.Composition)
	if m.CompositionObject == nil {
		return
	}
	api.Top = m.CompositionObject.Place()
	around := m.surroundings(api.XRD)
	around.Access = access
	pipeline := composition.New(m.CompositionObject.Doc, around)
	api.Renderer = pipeline
	api.Files = func() []string { return slices.Concat(files, pipeline.Files()[1:]) }
}

// surroundingsOf returns what an XRD, which may be nil, says about its Composition.
func surroundingsOf(definition *xrd.Definition) composition.Surroundings {
	var around composition.Surroundings
	if definition != nil {
		around.APIVersion = definition.API.APIVersion()
		around.Kind = definition.API.Kind
		around.Scope = string(definition.XRD.Spec.Scope)
		around.ClaimKind = definition.ClaimKind()
		around.ConnectionSecretKeys = definition.XRD.Spec.ConnectionSecretKeys
		around.Schema = definition.Schema()
	}
	return around
}

// surroundings adds what the repository says.
func (m *Manifests) surroundings(definition *xrd.Definition) composition.Surroundings {
	around := surroundingsOf(definition)
	around.Root = m.Root
	around.Functions = map[string]composition.Function{}
	// A dependency has a range of versions, so its package is given with no tag.
	for name, image := range m.Installed {
		around.Functions[name] = composition.Function{Function: external.Function{Package: image, Range: m.Ranges[name]}}
	}
	for _, ref := range m.Functions {
		if function := m.Object(ref); function != nil {
			image := function.Field("spec", "package")
			annotations, _ := function.Field("metadata", "annotations").Value.(map[string]any)
			installed := external.Function{Package: image.Text(), Development: external.DevelopmentTarget(annotations)}
			around.Functions[function.Name] = composition.Function{Function: installed, Place: function.Doc.Place(image.Path)}
		}
	}
	for _, ref := range m.Environments {
		if environment := m.Object(ref); environment != nil {
			around.Objects = append(around.Objects, environment.Doc.Map())
		}
	}
	return around
}

func (m *Manifests) examples() []Example {
	var examples []Example
	for _, ref := range m.Examples {
		if object := m.Object(ref.Ref); object != nil && ref.MeantKind == "" {
			examples = append(examples, Example{Object: object, Tentative: ref.Tentative})
		}
	}
	return examples
}

// ExampleErrors says why examples cannot be parsed. Tentative ones may be wrong on purpose.
func (m *Manifests) ExampleErrors() []*source.Error {
	var errs []*source.Error
	for _, example := range m.Examples {
		object, err := m.reader.Read(example.Ref)
		if err == nil && object.Err != nil && !example.Tentative {
			errs = append(errs, object.Err)
		}
	}
	return errs
}

// ownFiles lists the files that findings about the API can be in.
func (m *Manifests) ownFiles() []string {
	own := manifests.Sources{Composition: m.Composition, XRD: m.XRD, Examples: m.Examples, Stray: m.Stray, Templated: m.Templated}
	return own.Files()
}

// read returns nil for a nil ref.
func (m *Manifests) read(ref *manifests.Ref) (*manifests.Object, error) {
	if ref == nil {
		return nil, nil
	}
	object, err := m.reader.Read(*ref)
	if err != nil {
		return nil, err
	}
	if object.Err != nil {
		return nil, object.Err
	}
	return object, nil
}
