// Package compat says what the differences between two forms of an XRD mean for the composites
// that exist. A difference is compatible only where that can be proved.
package compat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/data/source"
)

type props = extv1.JSONSchemaProps

// Class says what a difference does, from the mildest to the gravest.
type Class int

const (
	// Cosmetic changes nothing that is admitted or stored.
	Cosmetic Class = iota
	// Compatible admits all that was admitted.
	Compatible
	// Default fills in something else for a field that is left out.
	Default
	// Frozen keeps every composite valid, but refuses an edit that was allowed.
	Frozen
	// StatusLost takes a field from those who read the status.
	StatusLost
	// Unclassified may refuse a composite that was admitted.
	Unclassified
	// Invalid does refuse one.
	Invalid
	// Identity is a change that Crossplane cannot make to an installed XRD.
	Identity
)

// Breaks reports whether existing composites may stop working.
func (c Class) Breaks() bool { return c >= Unclassified }

// Difference is one thing that the new XRD says otherwise.
type Difference struct {
	Class Class
	// Path is like spec.ports[*].name or #API.kind.
	Path string
	// Description does not repeat Path.
	Description string
	// Remedy is "" where the rule's own fits.
	Remedy string
	// Place is in the new definition. For what it lacks, that is the nearest declaration around.
	Place source.Place
	// Field is set where Place is the declaration of that field.
	Field fieldpath.Path
}

// Cause is equal for the differences that one line makes to every field that it is the type of.
func (d Difference) Cause() string { return d.Description + strings.TrimPrefix(d.Path, name(d.Field)) }

// Compare lists the differences between two definitions, in a stable order.
func Compare(old, updated *xrd.Definition) []Difference {
	c := &comparison{to: updated}
	if old.IsWritten() || updated.IsWritten() {
		c.written(old)
	} else {
		c.promotion(old.API)
		c.compositionDefaults(old.API, updated.API)
	}
	c.envelope(old.API, updated.API)
	c.schemas(fieldpath.New("spec"), *old.Spec, *updated.Spec)
	c.pairRenames()
	c.status(fieldpath.New("status"), orEmpty(old.Status), orEmpty(updated.Status))
	return c.found
}

type comparison struct {
	to    *xrd.Definition
	found []Difference
	// removed and added wait for pairRenames.
	removed, added []field
}

func (c *comparison) add(class Class, at fieldpath.Path, format string, args ...any) {
	c.addOn(at, class, at, format, args...)
}

// addOn places a difference on the declaration of a field, which may be the one around it.
func (c *comparison) addOn(field fieldpath.Path, class Class, at fieldpath.Path, format string, args ...any) {
	c.addAt(c.to.Place(field), class, name(at), format, args...)
	c.found[len(c.found)-1].Field = field
}

func (c *comparison) addAt(place source.Place, class Class, path, format string, args ...any) {
	c.found = append(c.found, Difference{Class: class, Path: path, Description: fmt.Sprintf(format, args...), Place: place})
}

// brokeSince reports whether a break was found after the first n differences.
func (c *comparison) brokeSince(n int) bool {
	return slices.ContainsFunc(c.found[n:], func(d Difference) bool { return d.Class.Breaks() })
}

func (c *comparison) envelope(old, updated contract.API) {
	const (
		another   = "which makes another XRD, and leaves the existing XRs with the old one"
		immutable = "but Crossplane rejects any change to the names of an installed XRD"
		maxName   = 63
	)
	add := func(class Class, key, format string, args ...any) {
		c.addAt(c.to.APIPlace(fieldpath.New(key)), class, c.to.APIName(key), format, args...)
	}
	for _, key := range []struct {
		name, effect string
		was, is      any
	}{
		{"group", another, old.Group, updated.Group},
		{"kind", immutable, old.Kind, updated.Kind},
		{"plural", another, old.Plural, updated.Plural},
		{"scope", "but Crossplane refuses to change the scope of an installed XRD", old.Scope, updated.Scope},
		{"shortNames", immutable, append([]string{}, old.ShortNames...), append([]string{}, updated.ShortNames...)},
		{"categories", immutable, append([]string{}, old.Categories...), append([]string{}, updated.Categories...)},
	} {
		if !reflect.DeepEqual(key.was, key.is) {
			add(Identity, key.name, "changes from %s to %s, %s", show(key.was), show(key.is), key.effect)
		}
	}
	switch was, is := cmp.Or(old.MaxNameLength, maxName), cmp.Or(updated.MaxNameLength, maxName); {
	case is < was:
		add(Invalid, "maxNameLength", "falls from %d to %d, so an XR with a longer name is no longer valid", was, is)
	case is > was:
		add(Compatible, "maxNameLength", "rises from %d to %d", was, is)
	}
	if !slices.Equal(old.PrinterColumns, updated.PrinterColumns) {
		add(Cosmetic, "printerColumns", "the columns change")
	}
}

func orEmpty(s *props) props {
	if s == nil {
		return props{Type: typeObject}
	}
	return *s
}

// name prints a path, in which an index stands for every item of a list or value of a map.
func name(at fieldpath.Path) string { return strings.ReplaceAll(at.String(), "[0]", "[*]") }

func show(value any) string { return secrets.Show(nil, nil, value) }

// text is equal for equal JSON. Its argument is always encodable.
func text(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
