// Package stdlib reads the standard library of a ServiceBundle: the functions and inputs
// behind its built-in steps, and the parameters that they add to its API.
package stdlib

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

const (
	manifestName = "stdlib.yaml"
	apiVersion   = "slapper.appslap.io/v1alpha1"
	kind         = "Stdlib"
)

// Stdlib is a loaded library. It is safe for concurrent use.
type Stdlib struct {
	// Origin is the folder, or the artifact's REPOSITORY@DIGEST.
	Origin string
	// Remote means that its places name files inside an artifact.
	Remote bool
	// Fragments are sorted by name.
	Fragments []Fragment
	// Unknown holds the fields of its files that are not read.
	Unknown []*source.Error

	steps map[string]*Step
	doc   *yamlfile.Document
	read  func(name string) (yamlfile.Text, error)
}

// Function is a composition function's package, and the versions of it that will do.
type Function struct {
	Name              string `json:"name" is:"required"`
	VersionConstraint string `json:"versionConstraint"`
}

// Step implements one kind of built-in step.
type Step struct {
	Kind     string   `json:"kind"`
	Function Function `json:"function"`
	// InputTemplates, by type of renderer, come before InputFile.
	InputTemplates map[string]string `json:"inputTemplates"`
	InputFile      string            `json:"inputFile"`

	at fieldpath.Path
}

// Fragment is the schema of one field of spec.parameters.
type Fragment struct {
	Name   string
	Schema extv1.JSONSchemaProps
	// Doc is its file, and Declared the line of the manifest that names it.
	Doc      *yamlfile.Document
	Declared source.Place
}

type manifest struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"metadata"`
	Steps           []*Step           `json:"steps"`
	SchemaFragments map[string]string `json:"schemaFragments"`
	Plans           struct {
		Schema any `json:"schema"`
	} `json:"plans"`
}

func (s *Stdlib) load() error {
	text, err := s.read(manifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("it has no " + manifestName + " at its root")
	} else if err != nil {
		return err
	}
	if s.doc, err = object(text); err != nil {
		return err
	}
	var m manifest
	if s.Unknown, err = s.doc.Decode(&m); err != nil {
		return err
	}
	for _, field := range [][3]string{{"apiVersion", m.APIVersion, apiVersion}, {"kind", m.Kind, kind}} {
		if field[1] != field[2] {
			return source.Errorf(s.doc.Place(fieldpath.New(field[0])), "the %s of a stdlib is %s, not %q", field[0], field[2], field[1])
		}
	}
	s.steps = map[string]*Step{}
	for i, step := range m.Steps {
		at := fieldpath.New("steps").Index(i)
		switch {
		case step == nil || step.Kind == "" || step.Function.Name == "":
			return source.Errorf(s.doc.Place(at), "a step needs a kind and a function.name")
		case s.steps[step.Kind] != nil:
			return source.Errorf(s.doc.Place(at.Key("kind")), "an earlier step implements %s too", step.Kind)
		}
		step.at, s.steps[step.Kind] = at, step
	}
	for _, name := range slices.Sorted(maps.Keys(m.SchemaFragments)) {
		if err := s.loadFragment(name, m.SchemaFragments[name]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stdlib) loadFragment(name, file string) error {
	at := fieldpath.New("schemaFragments", name)
	doc, err := s.file(file, at)
	if err != nil {
		return err
	}
	fragment := Fragment{Name: name, Doc: doc, Declared: s.doc.KeyPlace(at)}
	unknown, err := doc.Decode(&fragment.Schema)
	if err != nil {
		return err
	}
	s.Fragments, s.Unknown = append(s.Fragments, fragment), append(s.Unknown, unknown...)
	return nil
}

// file reads the YAML file that the manifest names at a path.
func (s *Stdlib) file(name string, named fieldpath.Path) (*yamlfile.Document, error) {
	name = path.Clean(name)
	if !fs.ValidPath(name) || name == "." {
		return nil, source.Errorf(s.doc.Place(named), "%s must be the path of a file inside the stdlib", named)
	}
	text, err := s.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, source.Errorf(s.doc.Place(named), "the stdlib has no file %s", name)
	} else if err != nil {
		return nil, source.AsError(err, s.doc.Place(named))
	}
	return object(text)
}

func object(text yamlfile.Text) (*yamlfile.Document, error) {
	doc, err := text.Object()
	if err == nil && doc == nil {
		err = source.Errorf(source.Line(text.File, 1), "the file is empty")
	}
	return doc, err
}

// Step returns the implementation of a kind of step, or nil.
func (s *Stdlib) Step(kind string) *Step { return s.steps[kind] }

// FunctionPlace returns where a step's function is named.
func (s *Stdlib) FunctionPlace(step *Step) source.Place {
	return s.doc.Place(step.at.Key("function", "name"))
}

// Input reads a step's input for a type of renderer, with its references still in it. It is nil
// where the step has none for that type. An error is a *source.Error.
func (s *Stdlib) Input(step *Step, renderer string) (*yamlfile.Document, error) {
	if name, ok := step.InputTemplates[renderer]; ok {
		return s.file(name, step.at.Key("inputTemplates", renderer))
	}
	if step.InputFile == "" {
		return nil, nil
	}
	return s.file(step.InputFile, step.at.Key("inputFile"))
}
