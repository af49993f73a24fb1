package engine

import (
	"cuelang.org/go/cue"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Readiness is a resource's ready hint.
type Readiness = renderer.Readiness

// The hints. Crossplane counts only Ready as ready.
const (
	Ready       = renderer.Ready
	NotReady    = renderer.NotReady
	Unspecified = renderer.Unspecified
)

// Resource is one entry of out.resources, with the fields Object and Ready.
type Resource = renderer.Resource

// Result is one render. Numbers in its objects are int64 where they are whole, else float64.
type Result struct {
	Resources map[string]Resource
	// Held are resources of a declared kind that wait for their CRD or installer. They must
	// not be applied yet, and the composite is not ready while there are any.
	Held map[string]Resource
	// Awaited holds the kinds to ask Crossplane about, each with its CRD's name. The answer is the next call's Input.Unserved.
	Awaited map[VersionKind]string
	// Unceded holds, for each observed CRD that cedes fields, the object as the module wrote it.
	Unceded map[string]Object
	// Status is nil where the module returns none.
	Status       Object
	Requirements map[string]Requirement
	// Conditions are in order of type, and Events in order of reason. They hold no secret value.
	Conditions []Condition
	Events     []Event
	// Context is to be merged into the pipeline's context.
	Context Object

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
