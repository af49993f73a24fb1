package composition

import (
	"maps"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/gotemplate"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// Outcome is all that a pipeline left. It is the Locator of the Result.
type Outcome struct {
	step.State
	composition  *Composition
	composite    renderer.Object
	requirements map[string]step.Requirement
}

// OutcomeOf returns the outcome behind a result, or nil for that of another renderer.
func OutcomeOf(result *renderer.Result) *Outcome {
	if result == nil {
		return nil
	}
	outcome, _ := result.Locator.(*Outcome)
	return outcome
}

func (r *reconcile) result(state step.State) *renderer.Result {
	outcome := &Outcome{State: state, composition: r.Composition, composite: r.request.Composite, requirements: r.requirements}
	result := &renderer.Result{
		Resources: make(map[string]renderer.Resource, len(state.Resources)), Requirements: map[string]renderer.Requirement{},
		Conditions: state.Conditions, Gaps: state.Gaps, Unreached: state.Unreached, Locator: outcome, Composite: r.request.Composite,
	}
	result.Pruned = r.Legacy()
	if len(state.Gaps) > 0 || state.Waiting {
		result.Unknown = outcome.isUnknown
	}
	for name, resource := range state.Resources {
		result.Resources[name] = renderer.Resource{Object: resource.Object, Ready: resource.Ready}
	}
	for name, requirement := range r.requirements {
		result.Requirements[name] = requirement.Requirement
	}
	result.Status, _ = state.Desired.Object["status"].(renderer.Object)
	if state.Desired.Ready != renderer.Unspecified {
		result.Ready = state.Desired.Ready
	}
	if r.scopeOf(r.in) == legacyCluster && len(state.Connection) > 0 {
		allowed := r.around.ConnectionSecretKeys
		result.Connection = maps.Clone(state.Connection)
		maps.DeleteFunc(result.Connection, func(key string, _ []byte) bool { return len(allowed) > 0 && !slices.Contains(allowed, key) })
	}
	return result
}

// field returns the object that a Locator's path leads into, and the path within it.
func (o *Outcome) field(path fieldpath.Path) (object step.Desired, within fieldpath.Path, found bool) {
	if len(path) > 0 && path[0].Key == "status" {
		return o.Desired, path, true
	}
	if len(path) > 2 && path[0].Key == "resources" && path[2].Key == "object" {
		object, found = o.Resources[path[1].Key]
		return object, path[3:], found
	}
	return step.Desired{}, nil, false
}

// Origin says where the part of the result at a Locator's path comes from.
func (o *Outcome) Origin(path fieldpath.Path) step.Origin {
	if object, within, found := o.field(path); found && object.Trace != nil {
		origin := object.Trace.Origin(within)
		if generator := o.composition.around.Generator; generator != nil && path[0].Key == "resources" {
			if own, has := generator.Origin(o.composite, path[1].Key, object.Object, within); has {
				own.Unknown = own.Unknown || origin.Unknown
				return own
			}
		}
		return origin
	}
	at := o.entryPlace(path).Or(o.composition.Place(renderer.PartResources, nil))
	return step.Origin{Value: at, Label: at}
}

// Absent returns the missing input that the value at a Locator's path is a placeholder or a null for, or "".
// It may be called on nil.
func (o *Outcome) Absent(path fieldpath.Path) string {
	if o == nil {
		return ""
	}
	object, within, _ := o.field(path)
	value, has := within.Get(object.Object)
	text, _ := value.(string)
	if !has || value != nil && step.Placeholder(text) == "" {
		return ""
	}
	return o.Origin(path).Absent
}

// entryPlace returns the place of a requirement, a resource's name or its readiness, or else zero.
func (o *Outcome) entryPlace(path fieldpath.Path) source.Place {
	if len(path) < 2 {
		return source.Place{}
	}
	requirement, isRequirement := o.requirements[path[1].Key]
	resource, isResource := o.Resources[path[1].Key]
	switch {
	case path[0].Key == "requirements" && isRequirement:
		return requirement.Place()
	case path[0].Key != "resources" || !isResource:
		return source.Place{}
	case len(path) > 2:
		return resource.Trace.ReadyPlace()
	}
	return resource.Trace.NamePlace()
}

// Place returns where the value is set.
func (o *Outcome) Place(path fieldpath.Path) source.Place { return o.Origin(path).Value }

// LabelPlace returns where the field is named.
func (o *Outcome) LabelPlace(path fieldpath.Path) source.Place { return o.Origin(path).Label }

// WrittenEmpty tells an object that the author wrote as {} from one that came out empty.
func (o *Outcome) WrittenEmpty(path fieldpath.Path) bool { return !o.Origin(path).Computed }

// ReadinessOf returns the best way that the pipeline has to find a resource ready.
func (o *Outcome) ReadinessOf(name string) step.Check {
	return max(o.Resources[name].Trace.Check(), o.Resources[name].LaterCheck)
}

func (o *Outcome) isUnknown(path fieldpath.Path) bool {
	if object, within, found := o.field(path); found {
		value, has := within.Get(object.Object)
		_, isMap := value.(renderer.Object)
		return object.Open && (!has || isMap) || object.Trace != nil && object.Trace.Origin(within).Unknown
	}
	if len(path) == 0 || path[0].Key != "resources" {
		return false
	}
	if len(path) < 3 {
		return o.Incomplete || o.Withholds
	}
	resource, isResource := o.Resources[path[1].Key]
	if !isResource {
		return o.Incomplete
	}
	hint := fieldpath.New("metadata", "annotations", gotemplate.ReadyAnnotation)
	return o.ReadinessUnknown || resource.Open || resource.Trace.Origin(hint).Unknown
}
