package renderer

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Readiness says whether a resource counts as ready.
type Readiness string

// Crossplane counts only Ready as ready.
const (
	Ready       Readiness = "Ready"
	NotReady    Readiness = "NotReady"
	Unspecified Readiness = "Unspecified"
)

// Resource is one desired object.
type Resource struct {
	Object Object    `json:"object"`
	Ready  Readiness `json:"ready"`
}

// Result is one render. Numbers in its objects are int64 where they are whole, else float64.
type Result struct {
	Resources map[string]Resource
	// Held are resources that wait for their CRD or installer. They are not applied yet.
	Held map[string]Resource
	// Unceded holds, for each resource that may leave fields to another manager, the object as it was written.
	Unceded map[string]Object
	// Status is nil where the render returns none.
	Status       Object
	Requirements map[string]Requirement

	// Composite is the XR, where the renderer has completed it or made it from a claim.
	Composite Object
	// Ready is set where the composite's readiness is decided, and does not follow from its resources.
	Ready      Readiness
	Conditions []Condition
	Events     []Event
	// Context is what the render adds to the pipeline's context.
	Context Object
	// Connection holds the connection details that the composite publishes.
	Connection map[string][]byte

	// Pruned is set where objects are not applied server-side, so that an unknown field is dropped, not refused.
	Pruned bool

	// ComposedBy names the step that first composed each resource. It is nil for a renderer that has no steps.
	ComposedBy map[string]string

	// Gaps says what could not be worked out offline.
	Gaps []Gap
	// Unreached lists the keys that the source has, and that a gap kept the render from reaching.
	// It holds Any where some of those are computed.
	Unreached []string
	// Unknown is nil where all is known. Use it through IsUnknown.
	Unknown func(fieldpath.Path) bool

	Locator
}

// IsUnknown reports whether the cluster may have another value at a Locator's path, or one where
// there is none. For "resources" alone, it reports whether the cluster may have other resources.
func (r *Result) IsUnknown(path fieldpath.Path) bool {
	return r != nil && r.Unknown != nil && r.Unknown(path)
}

// IsPartial reports whether a gap leaves any object, or any part of one, unknown.
func (r *Result) IsPartial() bool {
	if r == nil || r.Unknown == nil {
		return false
	}
	for key := range r.Resources {
		if r.IsUnknown(fieldpath.New("resources", key, "object")) {
			return true
		}
	}
	return r.IsUnknown(fieldpath.New("resources"))
}

// Gap is something that is not checked, because it cannot be known offline.
type Gap struct {
	Place           source.Place
	Message, Remedy string
	// Step names the pipeline's step that left it.
	Step string
}

// Condition is one that a render sets on the composite.
type Condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// Event is one that a render records on the composite. Its Type is Normal or Warning.
type Event struct {
	Type    string `json:"type"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// OptionalOutputs returns the conditions by type, the events by reason, and the context, as a
// fixture expects them. It has no key for what the render lacks.
func (r *Result) OptionalOutputs() Object {
	conditions := Object{}
	for _, c := range r.Conditions {
		fields := Object{"status": c.Status, "reason": c.Reason}
		if c.Message != "" {
			fields["message"] = c.Message
		}
		conditions[c.Type] = fields
	}
	events := Object{}
	for _, e := range r.Events {
		events[e.Reason] = Object{"type": e.Type, "message": e.Message}
	}
	outputs := Object{}
	for key, output := range map[string]Object{"conditions": conditions, "events": events, "context": r.Context} {
		if len(output) > 0 {
			outputs[key] = output
		}
	}
	return outputs
}

// Locator leads from a part of a Result to the author's line. It works only when asked.
//
// A path starts with resources.KEY.object, resources.KEY.ready, status, requirements.NAME, conditions.TYPE or events.REASON.
// Where it leads past what was written, the answer is the nearest line around it.
type Locator interface {
	// Place returns where the value is set.
	Place(fieldpath.Path) source.Place
	// LabelPlace returns where the field is named.
	LabelPlace(fieldpath.Path) source.Place
	// WrittenEmpty tells an object that the author wrote as {} from one that came out empty.
	WrittenEmpty(fieldpath.Path) bool
}
