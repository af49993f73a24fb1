package engine

import (
	"maps"
	"slices"

	"cuelang.org/go/cue"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Object is the body of a Kubernetes object, or a part of one, as JSON has it.
type Object = map[string]any

// Place is a range in a file, with the fields File, Line, Column, EndLine and EndColumn. The numbers
// start at 1, or are 0 where unknown. Columns count bytes, and EndColumn is one past the end.
type Place = source.Place

// Path addresses a value inside another. Build one as Path{}.Key("spec", "ports").Index(0), which
// String prints as spec.ports[0].
type Path = fieldpath.Path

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
	if result.Conditions, err = r.conditions(); err != nil {
		return nil, err
	}
	if result.Events, err = r.events(); err != nil {
		return nil, err
	}
	if result.Context, err = r.export(StageContext, contextPath); err != nil {
		return nil, err
	}
	r.hideSecrets(result)
	m.applyKinds(result, in)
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
	r.value = root.FillPath(inputPath, root.Context().Encode(r.module.envelopeOf(r.input, seeds), cue.NilIsAny(false)))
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
