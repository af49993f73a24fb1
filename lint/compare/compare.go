// Package compare says what would change if one implementation of an API took the place of another.
// It serves `cuegate compare`, and is not among the packages that are kept stable.
package compare

import (
	"cmp"
	"slices"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/parity"
	"github.com/cuegate/cuegate/lint/internal/review"
	"github.com/cuegate/cuegate/lint/internal/review/compat"
)

// Effect is what a difference does to a cluster.
type Effect string

// The effects.
const (
	// Deletes: Crossplane deletes a live object.
	Deletes Effect = "deletes"
	// Replaces: a live object, or its external resource, cannot be updated in place.
	Replaces Effect = "replaces"
	// Breaks: an XR that worked is rejected, or fails to render.
	Breaks Effect = "breaks"
	// Changes is any other difference.
	Changes Effect = "changes"
)

var gravestFirst = []Effect{Deletes, Replaces, Breaks, Changes}

// Difference is one thing that the new implementation does otherwise. It holds no secret.
type Difference struct {
	Effect   Effect     `json:"effect"`
	Message  string     `json:"message"`
	Resource string     `json:"resource,omitempty"`
	Path     string     `json:"path,omitempty"`
	Old      lint.Place `json:"old,omitzero"`
	New      lint.Place `json:"new,omitzero"`
	// Name, Spec and When say which XR shows it, and at which moment. A difference between the XRDs has none.
	Name string `json:"name,omitempty"`
	Spec string `json:"spec,omitempty"`
	When string `json:"when,omitempty"`
}

// Gap is a part that was not compared, since one side cannot render it offline.
type Gap struct {
	Place   lint.Place `json:"place"`
	Message string     `json:"message"`
}

// Report is the result of a comparison.
type Report struct {
	// Differences has the gravest first.
	Differences []Difference `json:"differences"`
	Gaps        []Gap        `json:"notCompared"`
	// Specs and Reconciles count what both sides were given.
	Specs      int `json:"specs"`
	Reconciles int `json:"reconciles"`
	// Inconclusive is set where no XR showed all the resources of both sides, so that finding nothing proves nothing.
	Inconclusive bool `json:"inconclusive"`
}

// Modules compares two modules that each have a gate and a renderer.
func Modules(old, updated *simulate.Module) *Report {
	updated.Secrets.Include(old.Secrets)
	result := parity.Compare(old, updated)
	report := &Report{Differences: []Difference{}, Gaps: []Gap{}, Specs: result.Specs, Reconciles: result.Reconciles, Inconclusive: result.Blind}
	for _, gap := range result.Gaps {
		report.Gaps = append(report.Gaps, Gap{Place: gap.Place, Message: updated.Secrets.Scrub(gap.Message)})
	}
	for _, d := range compat.Compare(old.XRD, updated.XRD) {
		if d.Class != compat.Cosmetic {
			report.Differences = append(report.Differences, ofAPI(d, old, updated))
		}
	}
	// Removed comes first, so a new key is known as a successor by the time that it is met.
	var successors []string
	for _, d := range result.Differences {
		u := d.Update()
		if u != nil && u.Successor != nil {
			successors = append(successors, u.Successor.Key)
		}
		if d.Kind != parity.Added || !slices.Contains(successors, d.Key) {
			report.Differences = append(report.Differences, ofRenders(d, u))
		}
	}
	slices.SortStableFunc(report.Differences, func(a, b Difference) int {
		return cmp.Compare(slices.Index(gravestFirst, a.Effect), slices.Index(gravestFirst, b.Effect))
	})
	return report
}

func ofAPI(d compat.Difference, old, updated *simulate.Module) Difference {
	one := Difference{Effect: Changes, Path: d.Path, New: d.Place, Message: updated.Secrets.Scrub("the XRD: " + d.Path + ": " + d.Description)}
	if d.Field != nil {
		one.Old = old.XRD.Place(d.Field)
	}
	if d.Class.Breaks() {
		one.Effect = Breaks
	}
	return one
}

// ofRenders describes a difference. u is what it does to a live object, or nil.
func ofRenders(d *parity.Difference, u *review.Update) Difference {
	one := Difference{Effect: Changes, Message: d.Message(), Resource: d.Key, Path: d.Path.String(), Name: d.Name(), Spec: d.Spec(), When: d.Circumstance()}
	one.Old, one.New = d.Places()
	switch {
	case d.Kind == parity.Rejected || d.Kind == parity.Fails:
		one.Effect = Breaks
	case u == nil:
	case u.New == nil:
		one.Effect = Deletes
		one.Message += deletion(u)
		if u.Successor != nil {
			one.New = u.Successor.KeyPlace()
		}
	case replacement(u, d.Path) != "":
		one.Effect = Replaces
		one.Message += "; " + replacement(u, d.Path)
	}
	return one
}
