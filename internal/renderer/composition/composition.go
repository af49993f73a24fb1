// Package composition is the renderer of ordinary Compositions. It runs a pipeline as Crossplane
// does, with the common functions in process, each in a package of its own behind step.Step.
//
// Offline, a part of what a pipeline is given cannot be known: what a foreign function does, an
// EnvironmentConfig that is kept elsewhere, a required resource. Such a part is never taken to be
// absent. The steps track which fields rest on it, and the Result marks them as unknown and says
// why in a Gap. Rules then keep silent on those fields alone, and a notice tells the author.
package composition

import (
	"cmp"
	"slices"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/environment"
	"github.com/cuegate/cuegate/internal/renderer/composition/external"
	"github.com/cuegate/cuegate/internal/renderer/composition/gotemplate"
	"github.com/cuegate/cuegate/internal/renderer/composition/patch"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// Scopes of an XRD.
const (
	namespaced    = "Namespaced"
	legacyCluster = "LegacyCluster"
)

// Surroundings is what the rest of the repository says about a Composition. All of it is optional.
type Surroundings struct {
	// APIVersion and Kind are the XR's. The Composition's compositeTypeRef outranks the one, and is the default of the other.
	APIVersion, Kind string
	// Scope is the XRD's. With no XRD it is "", and each input decides it.
	Scope string
	// ClaimKind is "" where the XRD offers no claim.
	ClaimKind string
	// ConnectionSecretKeys limits the connection details that the XR publishes, unless it is empty.
	ConnectionSecretKeys []string
	// Schema is that of the whole XR.
	Schema *extv1.JSONSchemaProps
	// Functions holds the Functions by name.
	Functions map[string]Function
	// Objects are EnvironmentConfigs and other objects that every reconcile can require.
	// Of several with one name, the first counts.
	Objects []renderer.Object
	// Root is the repository's folder. Templates in files are looked for no higher.
	Root string
	// Access runs real functions. Where it is nil, none is run.
	Access *external.Access
	// Generator is nil for a Composition that was written by hand.
	Generator Generator
}

// Function is an installed function.
type Function struct {
	external.Function
	Place source.Place
}

// Composition is a renderer.Renderer.
type Composition struct {
	doc    *yamlfile.Document
	around Surroundings
	stages []*stage
	// problems make every render fail.
	problems []renderer.Problem
	reading  func() *step.Reading
}

// stage is a step of the pipeline, ready to run.
type stage struct {
	StepInfo
	doc *yamlfile.Document
	// step is nil where its input is invalid.
	step step.Step
	// builtin is nil for a function that is not evaluated in process.
	builtin *builtin
	// real, if set, answers in place of step. That still tells what it reads, and answers if real cannot be run.
	real  *external.Step
	needs needs
	// ignored lists the unknown fields of its input, where its pinned version takes them.
	ignored []step.Feature
}

// StepInfo describes a step of the pipeline.
type StepInfo struct {
	Name, Function string
	// Place is that of the function's name.
	Place source.Place
	// Runs is set for a function that is evaluated in process, or called.
	Runs bool
}

// New reads a Composition. What is wrong with it is in Problems.
func New(doc *yamlfile.Document, around Surroundings) *Composition {
	around.APIVersion = cmp.Or(fieldpath.Text(doc.Value, "spec", "compositeTypeRef", "apiVersion"), around.APIVersion)
	around.Kind = cmp.Or(around.Kind, fieldpath.Text(doc.Value, "spec", "compositeTypeRef", "kind"))
	c := &Composition{doc: doc, around: around}
	c.reading = sync.OnceValue(c.read)

	spec := doc.Child(fieldpath.New("spec"))
	if spec.Map()["environment"] != nil {
		loader, problems := environment.NewNative(spec.Child(fieldpath.New("environment")))
		c.addNative("environment", loader, problems)
	}
	// Crossplane 1 ran the patches of spec.environment before a pipeline too.
	onlyEnvironment := len(fieldpath.Root(spec.Value).Items("environment", "patches")) > 0 && spec.Map()["resources"] == nil
	if c.Legacy() || onlyEnvironment {
		patches, problems := patch.NewNative(spec)
		c.addNative("resources", patches, problems)
	}
	if !c.Legacy() {
		c.addPipeline(spec)
	}
	return c
}

// addNative adds what Crossplane 1 did itself for a field of the spec.
func (c *Composition) addNative(field string, native step.Step, problems []renderer.Problem) {
	c.problems = append(c.problems, problems...)
	if len(problems) == 0 {
		c.stages = append(c.stages, &stage{StepInfo: StepInfo{Name: field, Runs: true}, step: native})
	}
}

func (c *Composition) addPipeline(spec *yamlfile.Document) {
	steps, _ := spec.Map()["pipeline"].([]any)
	if len(steps) == 0 {
		c.invalid(spec.Place(fieldpath.New("pipeline")), "a Composition needs a pipeline of at least one step")
	}
	for i := range steps {
		doc := spec.Child(fieldpath.New("pipeline").Index(i))
		s := &stage{doc: doc}
		s.Name = fieldpath.Text(doc.Value, "step")
		s.Function = fieldpath.Text(doc.Value, "functionRef", "name")
		s.Place = doc.Place(fieldpath.New("functionRef", "name"))
		switch {
		case s.Name == "" || s.Function == "":
			c.invalid(doc.Place(nil), "a step needs a name in step, and a function in functionRef.name")
		case slices.ContainsFunc(c.stages, func(other *stage) bool { return other.doc != nil && other.Name == s.Name }):
			c.invalid(doc.Place(fieldpath.New("step")), "two steps are called %q, which the API server rejects", s.Name)
		}
		if _, err := doc.Decode(&s.needs); err != nil {
			fault := source.AsError(err, doc.Place(nil))
			c.invalid(fault.Place, "%s", fault.Message)
		}
		c.bind(s)
		c.stages = append(c.stages, s)
	}
}

func (c *Composition) invalid(at source.Place, format string, args ...any) {
	c.problems = append(c.problems, step.Invalid(at, format, args...))
}

// Legacy reports whether the Composition is in mode: Resources, which Crossplane 2 refuses.
func (c *Composition) Legacy() bool {
	spec := fieldpath.Root(c.doc.Value).Get("spec")
	return spec.Text("mode") == "Resources" || spec.Text("mode") == "" && len(spec.Items("pipeline")) == 0 && spec.Get("resources").Written
}

// Problems returns the faults that make every render fail.
func (c *Composition) Problems() []renderer.Problem { return c.problems }

// Steps describes the steps of the pipeline.
func (c *Composition) Steps() []StepInfo {
	var steps []StepInfo
	for _, s := range c.stages {
		if s.doc != nil {
			steps = append(steps, s.StepInfo)
		}
	}
	return steps
}

// Files lists the Composition's file, and those of its templates.
func (c *Composition) Files() []string {
	files := []string{c.doc.Place(nil).File}
	for _, s := range c.stages {
		if templates, isTemplate := s.step.(*gotemplate.Step); isTemplate {
			files = append(files, templates.Files()...)
		}
	}
	return files
}

// Owns reports whether a file is the author's. A Composition has no dependencies, so all are.
func (c *Composition) Owns(string) bool { return true }

// Observes reports that observed objects can change a render, as they do its readiness at least.
func (c *Composition) Observes() bool { return true }

// Declarations returns nothing: a Composition has no place for them.
func (c *Composition) Declarations() renderer.Declarations { return renderer.Declarations{} }

// Place returns the line of the pipeline, or of the type reference for what is the XRD's.
func (c *Composition) Place(part renderer.Part, _ fieldpath.Path) source.Place {
	switch {
	case part == renderer.PartSpec || part == renderer.PartScope:
		return c.doc.Place(fieldpath.New("spec", "compositeTypeRef"))
	case c.Legacy():
		return c.doc.Place(fieldpath.New("spec", "resources"))
	}
	return c.doc.Place(fieldpath.New("spec", "pipeline"))
}
