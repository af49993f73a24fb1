// Package gotemplate does what function-go-templating does, and knows which line wrote each value.
//
// Templates are run by Go's own text/template. Two things are added to a parsed template:
//
//   - A marker before each action, which prints nothing. The writer recognises markers and text by
//     their addresses, and so learns which part of the template wrote each byte (execute.go).
//   - For each action, the paths of the request that it may depend on, from a walk over the parse
//     tree (analyze.go). They give the search its hints, and tell which fields rest on something
//     that is not known offline.
package gotemplate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// Version is the release of the function whose behaviour this is.
const Version = "v0.13.3"

type input struct {
	step.Header
	Source string `json:"source"`
	Inline struct {
		Template  string   `json:"template"`
		Templates []string `json:"templates"`
	} `json:"inline"`
	FileSystem struct {
		DirPath string `json:"dirPath"`
	} `json:"fileSystem"`
	Environment struct {
		Key string `json:"key"`
	} `json:"environment"`
	Delims struct {
		Left  *string `json:"left"`
		Right *string `json:"right"`
	} `json:"delims"`
	Options []string `json:"options"`
}

// Step is one use of the function.
type Step struct {
	doc   *yamlfile.Document
	input input
	// program is nil where the template comes from the environment, or was not found.
	program *program
	// fromEnvironment holds the programs of the templates that environments gave.
	fromEnvironment memo.Map[string, compiled]
	files           []string
}

type compiled struct {
	program *program
	problem *renderer.Problem
}

var options = []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}

// New reads a step's input. A folder of templates is looked for at or below root.
func New(doc *yamlfile.Document, root string) (*Step, []renderer.Problem) {
	s := &Step{doc: doc}
	if problems := step.Decode(doc, &s.input); len(problems) > 0 {
		return nil, problems
	}
	text, problem := s.load(root)
	if problem == nil && text != nil {
		s.program, problem = compile(text, s.input)
	}
	if problem != nil {
		return nil, []renderer.Problem{*problem}
	}
	return s, nil
}

func (s *Step) place(keys ...string) source.Place { return s.doc.Place(fieldpath.New(keys...)) }

// load returns the template's text, or nil where it is not at hand.
func (s *Step) load(root string) (*sourceText, *renderer.Problem) {
	for i, option := range s.input.Options {
		if !slices.Contains(options, option) {
			at := s.doc.Place(fieldpath.New("options").Index(i))
			return nil, new(step.Invalid(at, "%q is not a template option; use one of %s", option, strings.Join(options, ", ")))
		}
	}
	switch s.input.Source {
	case "Inline":
		if s.input.Inline.Template != "" || len(s.input.Inline.Templates) > 0 {
			return s.inlineText(), nil
		}
		if s.input.Inline.Templates != nil {
			return nil, nil // the function's manual has kustomize fill an empty list
		}
		return nil, new(step.Invalid(s.place("inline"), "source is Inline, so inline.template or inline.templates is required"))
	case "FileSystem":
		if s.input.FileSystem.DirPath == "" {
			return nil, new(step.Invalid(s.place("fileSystem"), "source is FileSystem, so fileSystem.dirPath is required"))
		}
		return s.folderText(root)
	case "Environment":
		if s.input.Environment.Key == "" {
			return nil, new(step.Invalid(s.place("environment"), "source is Environment, so environment.key is required"))
		}
		return nil, nil
	case "":
		if s.input.Inline.Template != "" || len(s.input.Inline.Templates) > 0 {
			return nil, new(step.Invalid(s.doc.KeyPlace(fieldpath.New("inline")), "source is required; write source: Inline"))
		}
		return nil, nil // the function may be deployed with a default source
	}
	return nil, new(step.Invalid(s.place("source"), "source is %q, and must be Inline, FileSystem or Environment", s.input.Source))
}

// Files lists the files that the template was read from, beside the Composition.
func (s *Step) Files() []string { return s.files }

// IsAtHand reports whether the template could be read with no call.
func (s *Step) IsAtHand() bool { return s.program != nil }

// Run makes one call of the function.
func (s *Step) Run(request *step.Request) (*step.Response, *renderer.Problem) {
	switch {
	case s.program != nil:
		return s.program.run(request, s.doc.Map())
	case s.input.Source == "Environment":
		return s.runFromEnvironment(request)
	case s.input.Source == "Inline":
		return request.Skip(renderer.Gap{
			Place:   s.place("inline", "templates"),
			Message: "the list of templates is empty, which is fatal unless a build step fills it; what they compose is not checked",
			Remedy:  "check the built Composition",
		}), nil
	case s.input.Source == "":
		return request.Skip(renderer.Gap{
			Place:   s.place(),
			Message: "this step names no source, so its templates are the function's default ones; what they compose is not checked",
			Remedy:  "name the folder, with source: FileSystem and fileSystem.dirPath",
		}), nil
	}
	return request.Skip(renderer.Gap{
		Place:   s.place("fileSystem", "dirPath"),
		Message: fmt.Sprintf("no folder of the repository matches %s, so what its templates compose is not checked", s.input.FileSystem.DirPath),
		Remedy:  fmt.Sprintf("keep the templates in a folder called %s beside the Composition", path.Base(s.input.FileSystem.DirPath)),
	}), nil
}

func (s *Step) runFromEnvironment(request *step.Request) (*step.Response, *renderer.Problem) {
	key := s.input.Environment.Key
	at := s.place("environment", "key")
	value, found := step.Lookup(request.Context, step.EnvironmentKey, key)
	if request.Doubts([]string{"context", step.EnvironmentKey, key}, found) {
		return request.Skip(renderer.Gap{
			Place:   at,
			Message: fmt.Sprintf("the template is the environment's %q, which is not known offline, so what it composes is not checked", key),
			Remedy:  "add the EnvironmentConfig to the repository",
		}), nil
	}
	template, isText := value.(string)
	if !isText {
		return nil, &renderer.Problem{
			Code: renderer.AbsentField, Field: key, Place: at,
			Message: fmt.Sprintf("the environment has no text under %q to use as the template", key),
			Remedy:  "load an EnvironmentConfig with that key in an earlier step",
		}
	}
	result := s.fromEnvironment.Get(template, func() compiled {
		text := &sourceText{}
		text.add(template, func(int) source.Place { return at })
		program, problem := compile(text, s.input)
		return compiled{program, problem}
	})
	if result.problem != nil {
		return nil, result.problem
	}
	return result.program.run(request, s.doc.Map())
}

// Read adds what the template reads, and what it compares that with.
func (s *Step) Read(reading *step.Reading) {
	for field, since := range map[string]string{"delims": "v0.4.0", "environment": "v0.11.0", "options": "v0.12.0", "inline.templates": "v0.12.0"} {
		keys := strings.Split(field, ".")
		if _, used := step.Lookup(s.doc.Value, keys...); used {
			reading.Features = append(reading.Features, step.Feature{Name: field, Since: since, Place: s.place(keys...)})
		}
	}
	reading.Hints.PrintsYAML = true
	if s.program == nil {
		reading.Keys = append(reading.Keys, renderer.Any)
		return
	}
	s.program.read(reading)
}
