package engine

import (
	"maps"
	"slices"

	"cuelang.org/go/cue"

	"github.com/cuegate/cuegate/internal/fieldpath"
	"github.com/cuegate/cuegate/internal/locate"
	"github.com/cuegate/cuegate/internal/source"
)

// Object is the body of a Kubernetes object, or a part of one, as JSON has it.
type Object = map[string]any

// Place is a range in a file, with the fields File, Line, Column, EndLine and EndColumn. The numbers
// start at 1, or are 0 where unknown. Columns count bytes, and EndColumn is one past the end.
type Place = source.Place

// Path addresses a value inside another. Build one as Path{}.Key("spec", "ports").Index(0), which
// String prints as spec.ports[0].
type Path = fieldpath.Path

// Input is what one call of the function knows. Rendering never changes it.
type Input struct {
	// Name and Namespace are the composite's.
	Name, Namespace string
	// Spec is the composite's spec, Crossplane's own keys included.
	Spec        Object
	Environment Object
	// Observed holds the composed objects that exist, by resource key.
	Observed map[string]Object
	// Required holds the objects that were delivered, by requirement name.
	Required map[string][]Object
}

// Readiness is a resource's ready hint.
type Readiness string

// The hints. Crossplane counts only Ready as ready.
const (
	Ready       Readiness = "Ready"
	NotReady    Readiness = "NotReady"
	Unspecified Readiness = "Unspecified"
)

// Resource is one entry of out.resources.
type Resource struct {
	Object Object    `json:"object"`
	Ready  Readiness `json:"ready"`
}

// Result is one render. Numbers in its objects are int64 where they are whole, else float64.
type Result struct {
	Resources map[string]Resource
	// Held are resources of a declared kind that wait for their CRD or installer. They must
	// not be applied yet, and the composite is not ready while there are any.
	Held map[string]Resource
	// Status is nil where the module returns none.
	Status       Object
	Requirements map[string]Requirement

	module *Module
	input  Input
	value  cue.Value
}

// Value is the module's package with the input filled in.
func (r *Result) Value() cue.Value { return r.value }

// Place returns the author's line that set the value at path below out, such as
// resources.web.object.spec.replicas, or the nearest line around it.
func (r *Result) Place(path Path) Place { return r.find(path).Value().Or(r.module.top()) }

// LabelPlace is like Place, but points at the field's name.
func (r *Result) LabelPlace(path Path) Place { return r.find(path).Label().Or(r.module.top()) }

func (r *Result) find(path Path) locate.Spot {
	spot := r.module.locator.Find(r.value, fieldpath.New("out").Join(path))
	// CUE does not tell a reference through a let, so what such a one takes from the spec seems set in #Spec.
	for spot.Depth > 2 && path[0].Key == "resources" && r.module.definitionAt(spot.Label()) == "#Spec" {
		spot = r.module.locator.Find(r.value, fieldpath.New("out").Join(path[:spot.Depth-2]))
	}
	// The author's last word is on the entry as a whole, or on all of them.
	if r.module.traits != "" && len(path) > 1 && path[0].Key == "resources" && spot.Depth <= len(fieldpath.New("out", "resources", "key")) {
		if input := r.findInTraits(path); input.Node != nil {
			return input
		}
	}
	return spot
}

// Render is one call of the function. A fault in the module or the input is an *Error.
func (m *Module) Render(in Input) (_ *Result, err error) {
	defer m.survive(StageResources, &err)
	if !m.value.LookupPath(outPath).Exists() {
		return nil, m.plainError(StageLoad, m.top(), nil, "module has no `out` field; the transform's input, resources and status go under it")
	}
	r := &rendering{module: m, input: in}
	requirements, err := r.evaluate(m.usuallyRequired)
	if err != nil {
		return nil, err
	}
	names := slices.Collect(maps.Keys(requirements))
	wronglySeeded := func(name string) bool {
		_, delivered := in.Required[name]
		_, wanted := requirements[name]
		return !delivered && wanted != slices.Contains(m.usuallyRequired, name)
	}
	if slices.ContainsFunc(slices.Concat(names, m.usuallyRequired), wronglySeeded) {
		if _, err := r.evaluate(names); err != nil {
			return nil, err
		}
	}

	result := &Result{Requirements: requirements, module: m, input: in, value: r.value}
	if result.Resources, err = r.resources(); err != nil {
		return nil, err
	}
	if result.Status, err = r.status(); err != nil {
		return nil, err
	}
	m.applyKinds(result, in.Observed)
	return result, nil
}

// rendering is one render under way.
type rendering struct {
	module *Module
	input  Input
	value  cue.Value
}

// evaluate fills the input, with an empty bucket for each of seeds that was not delivered.
func (r *rendering) evaluate(seeds []string) (map[string]Requirement, error) {
	root := r.module.value
	// The root is filled, not out: references written as out.input.x would keep their defaults.
	r.value = root.FillPath(inputPath, root.Context().Encode(r.input.envelope(r.module.observes, seeds), cue.NilIsAny(false)))
	if err := r.value.LookupPath(inputPath).Validate(cue.Concrete(true)); err != nil {
		return nil, r.cueError(StageInput, err)
	}
	return r.requirements()
}

// export returns the struct at a field of out, or nil where there is no such field.
func (r *rendering) export(stage Stage, at cue.Path) (Object, error) {
	v := r.value.LookupPath(at)
	if !v.Exists() {
		return nil, nil
	}
	if err := v.Validate(cue.Concrete(true)); err != nil {
		return nil, r.cueError(stage, err)
	}
	data, err := toGo(v)
	if err != nil {
		return nil, r.cueError(stage, err)
	}
	fields, ok := data.(Object)
	if !ok && data != nil {
		return nil, r.errorAt(stage, fieldpath.New(string(stage)), "out.%s must be a struct, not a %s", stage, v.Kind())
	}
	return fields, nil
}

func (r *rendering) status() (Object, error) { return r.export(StageStatus, statusPath) }

func (r *rendering) resources() (map[string]Resource, error) {
	entries, err := r.export(StageResources, resourcesPath)
	if err != nil {
		return nil, err
	}
	if entries == nil {
		if err := r.value.LookupPath(outPath).Err(); err != nil {
			return nil, r.cueError(StageResources, err)
		}
		return nil, r.missingField(nil, "resources")
	}
	resources := make(map[string]Resource, len(entries))
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		at := fieldpath.New("resources", key)
		entry, _ := entries[key].(Object)
		object, ok := entry["object"].(Object)
		if !ok {
			return nil, r.missingField(at, "object")
		}
		hint, ok := entry["ready"].(string)
		if !ok && entry["ready"] != nil {
			return nil, r.errorAt(StageResources, at.Key("ready"), `the ready hint of %q must be the string "Ready" or "NotReady"`, key)
		}
		// Any other string is no hint, as in cuefn. The linter refuses it.
		ready := Readiness(hint)
		if ready != Ready && ready != NotReady {
			ready = Unspecified
		}
		resources[key] = Resource{Object: object, Ready: ready}
	}
	return resources, nil
}
