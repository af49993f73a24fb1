package parity

import (
	"fmt"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
)

// Kind says what the new side does differently.
type Kind int

// The kinds, in the order of a Result.
const (
	// Removed: it lacks a resource.
	Removed Kind = iota
	// Rejected: its XRD rejects an XR that the old side renders.
	Rejected
	// Fails: it fails where the old side renders.
	Fails
	// Changed: an object has another value.
	Changed
	// Added: it has one more resource.
	Added
	// Readiness: a resource, or with no key the XR, is ready on one side only.
	Readiness
	// Published: the XR's status, conditions or connection details differ.
	Published
	// Succeeds: it renders where the old side fails.
	Succeeds
)

// Difference is one thing that the two sides do differently, with the reconcile that shows it.
type Difference struct {
	Kind Kind
	// Key is the resource's, or "".
	Key string
	// Difference is the field and its two values, for the kinds that have them.
	fieldpath.Difference
	// Live is set where it shows for an XR that exists and, with a Key, for an object that exists.
	Live bool
	// Before is the old side's render and After the new side's, which is nil for Rejected.
	Before, After *simulate.Render
	Refusal       inputs.Refusal

	// when is a clause such as "as a new XR".
	when    string
	trial   trial
	updated *simulate.Module
}

// identity is the same for the sightings of one difference.
type identity struct {
	kind       Kind
	key, field string
}

func (d *Difference) identity() identity {
	id := identity{kind: d.Kind, key: d.Key, field: d.Path.String()}
	if failure := d.failure(); failure != nil {
		id.field = failure.Place.String()
	}
	return id
}

func (d *Difference) failure() *renderer.Problem {
	switch d.Kind {
	case Fails:
		return &d.After.Err.Problems[0]
	case Succeeds:
		return &d.Before.Err.Problems[0]
	}
	return nil
}

// resultPath returns the way to the difference in a renderer.Result.
func (d *Difference) resultPath() fieldpath.Path {
	switch {
	case d.Kind == Published && d.Path[0].Key == statusKey:
		return d.Path
	case d.Key == "":
		return fieldpath.New("resources")
	case d.Kind == Changed:
		return fieldpath.New("resources", d.Key, "object").Join(d.Path)
	case d.Kind == Readiness:
		return fieldpath.New("resources", d.Key, "ready")
	}
	return fieldpath.New("resources", d.Key)
}

// Places returns the line of each side that makes the difference, or the nearest one around it.
func (d *Difference) Places() (old, updated source.Place) {
	if d.Kind == Rejected {
		return d.Before.Module.XRD.Place(d.Path), d.updated.XRD.Place(d.Path)
	}
	return d.place(d.Before), d.place(d.After)
}

func (d *Difference) place(r *simulate.Render) source.Place {
	fallback := r.Module.Renderer.Place(renderer.PartResources, nil)
	if r.Err != nil {
		return r.Err.Problems[0].Place.Or(fallback)
	}
	if d.Kind == Removed || d.Kind == Added {
		return r.Result.LabelPlace(d.resultPath()).Or(fallback)
	}
	return r.Result.Place(d.resultPath()).Or(fallback)
}

// Name returns the XR's name, as its user gives it.
func (d *Difference) Name() string { return d.Before.Input.Name }

// Circumstance says at which moment the difference shows, and with which labels and annotations, if with any.
func (d *Difference) Circumstance() string {
	text := d.when
	for _, part := range []string{"labels", "annotations"} {
		if keys := fieldpath.Root(d.trial.input.Metadata).Get(part).Keys(); len(keys) > 0 {
			text += fmt.Sprintf(", with the %s %s", part, strings.Join(keys, ", "))
		}
	}
	return text
}

// Spec returns, as JSON with no secret in it, the smallest spec that was found to show the difference.
func (d *Difference) Spec() string {
	d.updated.HideSpec(d.trial.input.Spec)
	return d.scrub(jsontext.Compact(d.trial.input.Spec))
}

func (d *Difference) scrub(text string) string {
	return d.updated.Secrets.Scrub(d.Before.Module.Secrets.Scrub(text))
}

// Message says what differs, with no secret in it.
func (d *Difference) Message() string { return d.scrub(d.message()) }

func (d *Difference) message() string {
	switch d.Kind {
	case Removed:
		return fmt.Sprintf("%s is not composed", subject(d.Before, d.Key))
	case Added:
		return fmt.Sprintf("%s is composed, and was not", subject(d.After, d.Key))
	case Rejected:
		return "the XR is rejected: " + d.Refusal.Message
	case Fails:
		return "the render fails: " + d.failure().Message
	case Succeeds:
		return "the XR renders, and used to fail: " + d.failure().Message
	case Readiness:
		if d.New == true {
			return subject(d.Before, d.Key) + " is ready, and was not"
		}
		return subject(d.Before, d.Key) + " is not ready, and was"
	}
	was := d.show(d.Before, d.Old, d.Difference.Added)
	is := d.show(d.After, d.New, d.Difference.Removed)
	return fmt.Sprintf("%s: %s changes from %s to %s", subject(d.Before, d.Key), d.Path, was, is)
}

func subject(r *simulate.Render, key string) string {
	if key == "" {
		return "the XR"
	}
	return fmt.Sprintf("resource %q (%s)", key, fieldpath.Text(r.Result.Resources[key].Object, "kind"))
}

func (d *Difference) show(r *simulate.Render, value any, absent bool) string {
	switch {
	case absent:
		return "unset"
	case d.Kind == Published && d.Path[0].Key == connectionKey:
		return secrets.Hidden
	}
	// Either side may know the value as a secret.
	value = d.updated.Secrets.Mask(d.Before.Module.Secrets.Mask(value))
	return secrets.Show(r.Result.Resources[d.Key].Object, d.Path, value)
}
