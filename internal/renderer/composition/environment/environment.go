// Package environment does what function-environment-configs does: it merges EnvironmentConfigs
// into the pipeline's context. Where one is not at hand, the environment is open, not wrong.
package environment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	xpfieldpath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// Version is the release of the function whose behaviour this is.
const Version = "v0.9.3"

// The kind that the function asks for.
const (
	APIVersion = "apiextensions.crossplane.io/v1beta1"
	Kind       = "EnvironmentConfig"
)

type spec struct {
	DefaultData step.Object `json:"defaultData"`
	Configs     []config    `json:"environmentConfigs"`
	Policy      struct {
		Resolution string `json:"resolution"`
	} `json:"policy"`
}

type config struct {
	Type string `json:"type"`
	Ref  struct {
		Name string `json:"name"`
	} `json:"ref"`
	Selector    selector `json:"selector"`
	ToFieldPath string   `json:"toFieldPath"`

	doc *yamlfile.Document
}

// Step is one use of the function.
type Step struct {
	spec
	// native is set for the spec.environment of Crossplane 1, where defaultData needs no config.
	native bool
}

// New reads a step's input.
func New(doc *yamlfile.Document) (*Step, []renderer.Problem) {
	var in struct {
		step.Header
		Spec spec `json:"spec"`
	}
	if problems := step.Decode(doc, &in); len(problems) > 0 {
		return nil, problems
	}
	return validated(&Step{spec: in.Spec}, doc.Child(fieldpath.New("spec")))
}

// NewNative reads a Composition's spec.environment.
func NewNative(doc *yamlfile.Document) (*Step, []renderer.Problem) {
	s := &Step{native: true}
	if _, err := doc.Decode(&s.spec); err != nil {
		fault := source.AsError(err, doc.Place(nil))
		return nil, []renderer.Problem{step.Invalid(fault.Place, "%s", fault.Message)}
	}
	return validated(s, doc)
}

func validated(s *Step, doc *yamlfile.Document) (*Step, []renderer.Problem) {
	var problems []renderer.Problem
	for i := range s.Configs {
		c := &s.Configs[i]
		c.doc = doc.Child(fieldpath.New("environmentConfigs").Index(i))
		c.Type = cmp.Or(c.Type, "Reference")
		switch {
		case c.Type == "Reference" && c.Ref.Name == "":
			problems = append(problems, step.Invalid(c.doc.Place(fieldpath.New("ref")), "a Reference needs ref.name"))
		case c.Type == "Selector":
			problems = append(problems, c.Selector.validate(c.doc.Child(fieldpath.New("selector")))...)
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return s, nil
}

func requirementName(index int) string { return fmt.Sprintf("environment-config-%d", index) }

// Run makes one call of the function. The first only asks for the configs.
func (s *Step) Run(request *step.Request) (*step.Response, *renderer.Problem) {
	response := &step.Response{State: request.Fork()}
	if s.Configs == nil && !s.native {
		return response, nil
	}
	if problem := s.require(request, response); problem != nil {
		return nil, problem
	}
	if len(request.Required) == 0 && (!s.native || len(response.Requirements) > 0) {
		return response, nil
	}

	incoming, _ := request.Context[step.EnvironmentKey].(step.Object)
	merged := step.Object{}
	for i, c := range s.Configs {
		delivered, wasAsked := request.Required[requirementName(i)]
		if !wasAsked {
			continue
		}
		chosen, problem := s.choose(c, delivered, request, response)
		if problem != nil {
			return nil, problem
		}
		for _, object := range chosen {
			data, problem := c.dataOf(object)
			if problem != nil {
				return nil, problem
			}
			merged = merge(merged, data)
		}
	}
	merged = step.CarryObject(merge(s.DefaultData, merge(incoming, merged)))
	step.NameEnvironment(merged)
	response.Context[step.EnvironmentKey] = merged
	// A selector may take a label from what has just been loaded.
	if problem := s.require(request, response); problem != nil {
		return nil, problem
	}
	return response, nil
}

func (s *Step) require(request *step.Request, response *step.Response) *renderer.Problem {
	response.Requirements = map[string]step.Requirement{}
	for i, c := range s.Configs {
		wanted := renderer.Requirement{APIVersion: APIVersion, Kind: Kind}
		switch c.Type {
		case "Reference":
			wanted.MatchName = c.Ref.Name
		case "Selector":
			var problem *renderer.Problem
			wanted.MatchLabels, problem = c.Selector.labels(request.Composite, &response.State)
			if problem != nil {
				return problem
			}
		}
		if wanted.MatchName != "" || len(wanted.MatchLabels) > 0 {
			response.Requirements[requirementName(i)] = step.Requirement{Requirement: wanted, Environment: true, Place: c.place}
		}
	}
	return nil
}

func (c config) place() source.Place {
	if c.Type == "Reference" {
		return c.doc.Place(fieldpath.New("ref", "name"))
	}
	return c.doc.Place(fieldpath.New("selector"))
}

// choose returns the configs that an entry takes of those that were delivered.
func (s *Step) choose(c config, delivered []step.Object, request *step.Request, response *step.Response) ([]step.Object, *renderer.Problem) {
	least, most := c.Selector.bounds()
	what := "an EnvironmentConfig for this selector"
	if c.Type == "Reference" {
		what = fmt.Sprintf("EnvironmentConfig %q", c.Ref.Name)
		least = 1
		most = 1
		if s.Policy.Resolution == "Optional" {
			least = 0
		}
	}
	fits := least <= len(delivered) && len(delivered) <= most
	switch {
	case request.Complete && !fits:
		return nil, &renderer.Problem{
			Place:   c.place(),
			Message: fmt.Sprintf("the step needs %s, and finds %d", what, len(delivered)),
			Remedy:  "supply the config, or select exactly one",
		}
	case request.Complete || fits && len(delivered) > 0:
		return c.Selector.order(delivered, c.place())
	case len(delivered) == 0 && request.EnvironmentGiven:
		return nil, nil
	}
	// The repository need not hold what the cluster does, and may hold the configs of several clusters.
	response.OpenContext(append([]string{step.EnvironmentKey}, step.Segments(c.ToFieldPath)...)...)
	if len(delivered) == 0 {
		response.Gaps = append(response.Gaps, renderer.Gap{
			Place:   c.place(),
			Message: fmt.Sprintf("the repository lacks %s, so what depends on it is not checked", what),
			Remedy:  "add it to the repository, or give a fixture an environment",
		})
	}
	return delivered[:min(len(delivered), most)], nil
}

func (c config) dataOf(object step.Object) (step.Object, *renderer.Problem) {
	data, isMap := object["data"].(step.Object)
	if c.ToFieldPath != "" {
		data = step.Object{}
		isMap = xpfieldpath.Pave(data).SetValue(c.ToFieldPath, object["data"]) == nil
	}
	if !isMap {
		return nil, &renderer.Problem{
			Place:   c.place(),
			Message: fmt.Sprintf("EnvironmentConfig %q has no data that can be merged", fieldpath.Text(object, "metadata", "name")),
			Remedy:  "give it a data mapping, and check toFieldPath",
		}
	}
	return data, nil
}

// merge returns the fields of both maps. Maps are merged, and in all else the upper one wins.
func merge(lower, upper step.Object) step.Object {
	merged := step.Object{}
	maps.Copy(merged, lower)
	for key, value := range upper {
		lowerMap, isLowerMap := merged[key].(step.Object)
		upperMap, isUpperMap := value.(step.Object)
		if isLowerMap && isUpperMap {
			value = merge(lowerMap, upperMap)
		}
		merged[key] = value
	}
	return merged
}

// Read adds the fields of the XR that selectors read.
func (s *Step) Read(reading *step.Reading) {
	reading.WritesContext = true
	for _, c := range s.Configs {
		for _, label := range c.Selector.MatchLabels {
			if label.Type == fromComposite {
				path := slices.Concat(step.CompositePath, step.Segments(label.Path))
				reading.Reads = append(reading.Reads, step.Read{Paths: [][]string{path}, Place: label.place, Certain: true, Patch: true})
				reading.Selecting = append(reading.Selecting, path)
			}
		}
	}
}
