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
	// Status is nil where the render returns none.
	Status       Object
	Requirements map[string]Requirement

	Locator
}

// Locator leads from a part of a Result to the author's line. It works only when asked.
//
// A path starts with resources.KEY.object, resources.KEY.ready, status or requirements.NAME.
// Where it leads past what was written, the answer is the nearest line around it.
type Locator interface {
	// Place returns where the value is set.
	Place(fieldpath.Path) source.Place
	// LabelPlace returns where the field is named.
	LabelPlace(fieldpath.Path) source.Place
	// WrittenEmpty tells an object that the author wrote as {} from one that came out empty.
	WrittenEmpty(fieldpath.Path) bool
}
