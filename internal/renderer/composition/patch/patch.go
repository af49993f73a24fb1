// Package patch does what function-patch-and-transform does, and what Crossplane 1 did for a
// Composition in mode: Resources. It knows which patch wrote each value.
package patch

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// Version is the release of the function whose behaviour this is.
const Version = "v0.11.3"

// Step is one use of the function.
type Step struct {
	doc *yamlfile.Document
	input
	// native is set for mode: Resources. There whole numbers are integers, more fields have
	// defaults, and a patch can write to any field of the XR.
	native bool
}

// New reads a step's input.
func New(doc *yamlfile.Document) (*Step, []renderer.Problem) {
	s := &Step{doc: doc}
	problems := step.Decode(doc, &s.input)
	// Only mode: Resources has this field.
	fieldpath.Walk(doc.Value, func(path fieldpath.Path, _ any) bool {
		if len(path) > 1 && path[len(path)-2].Key == "policy" && path[len(path)-1].Key == "mergeOptions" {
			problem := step.UnknownField(doc, path, "it has no policy.mergeOptions")
			problem.Remedy = "write policy.toFieldPath: MergeObjects, or another of its values"
			problems = append(problems, problem)
		}
		return len(path) == 0 || path[len(path)-1].Key != "base" && path[len(path)-1].Key != "transforms"
	})
	if len(problems) > 0 {
		return nil, problems
	}
	return s.validated()
}

// NewNative reads the resources, patch sets and environment patches of a Composition's spec.
func NewNative(spec *yamlfile.Document) (*Step, []renderer.Problem) {
	s := &Step{doc: spec, native: true}
	// The spec has other fields too, and the API server drops those that it does not know.
	if _, err := spec.Decode(&s.input); err != nil {
		fault := source.AsError(err, spec.Place(nil))
		return nil, []renderer.Problem{step.Invalid(fault.Place, "%s", fault.Message)}
	}
	return s.validated()
}

func (s *Step) validated() (*Step, []renderer.Problem) {
	v := &validator{native: s.native}
	v.input(s.doc, &s.input)
	if len(v.problems) > 0 {
		return nil, v.problems
	}
	return s, nil
}

// run is one call of the function.
type run struct {
	*Step
	request  *step.Request
	response *step.Response
	// environment and desired are the environment and the XR, as patched so far.
	environment, desired *target
	// withheld is set once a resource is left out for want of a required field.
	withheld bool
}

// Run makes one call of the function.
func (s *Step) Run(request *step.Request) (*step.Response, *renderer.Problem) {
	r := &run{Step: s, request: request, response: &step.Response{State: request.Fork()}}
	given, _ := request.Context[step.EnvironmentKey].(step.Object)
	r.environment = newTarget(given, trace{})
	step.NameEnvironment(r.environment.object)
	r.desired = newTarget(request.Desired.Object, trace{earlier: request.Desired.Trace, entry: s.doc})
	r.desired.object["apiVersion"] = request.Composite["apiVersion"]
	r.desired.object["kind"] = request.Composite["kind"]

	for i := range s.Environment.Patches {
		p := &s.Environment.Patches[i]
		missing, problem := r.apply(p, nil, nil)
		if problem != nil {
			return nil, problem
		}
		if missing != "" && p.required() {
			return nil, requiredProblem(p, missing)
		}
	}
	for i := range s.Resources {
		if problem := r.compose(&s.Resources[i]); problem != nil {
			return nil, problem
		}
	}
	if problem := r.composeSecret(); problem != nil {
		return nil, problem
	}

	desired := &r.response.Desired
	desired.Object = step.CarryObject(r.desired.object)
	desired.Trace = &r.desired.trace
	// The function's SDK does not hand on what an earlier step said of the XR's readiness.
	desired.Ready = ""
	if r.withheld {
		r.response.Withholds = r.response.Withholds || r.response.Waiting
		desired.Ready = renderer.NotReady
	}
	r.response.Context[step.EnvironmentKey] = step.CarryObject(r.environment.object)
	return r.response, nil
}

func requiredProblem(p *patch, missing string) *renderer.Problem {
	keys := step.Segments(missing)
	return &renderer.Problem{
		Code: renderer.AbsentField, Field: keys[len(keys)-1], Place: p.sourcePlace(slices.Index(p.sources(), missing)),
		Message: fmt.Sprintf("the patch needs %s, which is absent", missing),
		Remedy:  "give the field a default, or set policy.fromFieldPath: Optional",
	}
}

// compose adds one entry of resources to the response.
func (r *run) compose(entry *resource) *renderer.Problem {
	earlier, hasEarlier := r.response.Resources[entry.Name]
	var object *target
	switch {
	case entry.Base != nil:
		object = newTarget(entry.Base, trace{entry: entry.doc})
		// There a base is an embedded resource, whose empty metadata the API server stores as a map.
		if r.native && object.object["metadata"] == nil {
			delete(object.object, "metadata")
		}
	case hasEarlier:
		object = newTarget(earlier.Object, trace{entry: entry.doc, earlier: earlier.Trace})
	case r.request.Incomplete:
		// A step that was not run may have composed it, and has said so.
		r.response.Unreached = append(r.response.Unreached, entry.Name)
		return nil
	default:
		return &renderer.Problem{
			Place:   place(entry.doc, "name"),
			Message: fmt.Sprintf("resource %q has no base, and no earlier step composed it", entry.Name),
			Remedy:  "give it a base, or the name of an earlier step's resource",
		}
	}

	r.noteDetails(entry)
	object.trace.check = r.checkOf(entry.ReadinessChecks)
	ready := renderer.Unspecified
	observed := r.request.Observed[entry.Name]
	if observed != nil {
		keepIdentity(object.object, observed)
		r.extractConnection(entry, observed)
		if r.isReady(entry.ReadinessChecks, observed) {
			ready = renderer.Ready
		}
	}
	for _, p := range entry.expanded {
		missing, problem := r.apply(p, object, observed)
		if problem != nil {
			return problem
		}
		if missing != "" && p.required() && p.to == composed && observed == nil {
			r.withheld = true
			return nil
		}
	}

	result := step.Desired{Object: step.CarryObject(object.object), Ready: ready, Trace: &object.trace, Open: entry.Base == nil && earlier.Open}
	if own, isOwn := earlier.Trace.(*trace); isOwn && entry.Base != nil && r.owns(own.entry) {
		r.response.Replaced = append(r.response.Replaced, step.Replacement{Name: entry.Name, Lost: earlier, Won: result})
	}
	r.response.Resources[entry.Name] = result
	return nil
}

func (s *Step) owns(entry *yamlfile.Document) bool {
	return slices.ContainsFunc(s.Resources, func(candidate resource) bool { return candidate.doc == entry })
}

// keepIdentity gives an object the name and the namespace of the one that exists.
func keepIdentity(object, observed step.Object) {
	desired := unstructured.Unstructured{Object: object}
	desired.SetNamespace(fieldpath.Text(observed, "metadata", "namespace"))
	desired.SetName(fieldpath.Text(observed, "metadata", "name"))
}
