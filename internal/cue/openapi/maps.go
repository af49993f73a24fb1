package openapi

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/cuegate/cuegate/internal/data/source"
)

// pattern is a constraint such as [=~"^x"]: string.
type pattern struct{ key, value cue.Value }

// entries is what the patterns of a struct say, taken together.
type entries struct {
	// allowed and forbidden are conditions on a key. elements holds the values for each of allowed.
	allowed, elements, forbidden []props
	// everyKey holds the values of the patterns that match any key.
	everyKey []cue.Value
	// at is the place of the first pattern that constrains keys, or else of the first one.
	at source.Place
}

func (t *translator) entries(s site, patterns []pattern) (e entries) {
	keyed := false
	for i, p := range patterns {
		at := s.element()
		n := t.element(at, p.value)
		key, ok := t.condition(props{Type: typeString}, p.key)
		if !ok {
			t.dropKeys(s, at.places.At)
			key = props{}
		}
		if n.impossible && ok {
			e.forbidden = append(e.forbidden, key)
			keyed = true
		} else if !n.impossible {
			e.allowed, e.elements = append(e.allowed, key), append(e.elements, n.schema)
		}
		if isEmpty(key) && !n.impossible {
			e.everyKey = append(e.everyKey, p.value)
		}
		if i == 0 || (!isEmpty(key) && !keyed) {
			e.at = at.places.At
		}
		keyed = keyed || !isEmpty(key)
		if s.places.Element == nil && !n.impossible {
			s.places.Element = at.places
		}
	}
	return e
}

func (t *translator) dropKeys(s site, at source.Place) {
	t.drift(s, at, fmt.Sprintf("the XRD cannot express the constraint on the keys of %s, %s", s.path, admitsMore), `use a pattern: [=~"…"]`)
}

// patterns adds a struct's pattern constraints to its schema.
func (t *translator) patterns(s site, schema *props, patterns []pattern) {
	if len(patterns) == 0 {
		return
	}
	e := t.entries(s, patterns)
	open := schema.XPreserveUnknownFields != nil
	free := !slices.ContainsFunc(e.elements, func(element props) bool { return !isAny(element) })
	keys := anyOf(e.allowed...)
	if open {
		keys = props{}
	}
	if e.forbidden != nil {
		narrow(&keys, not(anyOf(e.forbidden...)))
	}

	switch {
	case len(e.elements) == 0 && !open:
		return
	case free && isEmpty(keys):
		schema.XPreserveUnknownFields = new(true)
		return
	case len(schema.Properties) > 0:
		schema.XPreserveUnknownFields = new(true)
		t.drift(s, e.at, s.path+" has both named fields and a pattern, which a CRD cannot mix: the XRD checks only the named ones, "+admitsMore,
			"move the named fields out of the map, or give them their defaults in the transform")
		return
	case open && len(e.everyKey) == 0 && !free:
		t.drift(s, e.at, s.path+" is open, and a CRD cannot constrain the values of only some keys, "+admitsMore, "remove the ..., or use [string]")
		return
	}

	element := anyValue()
	if len(e.everyKey) > 0 {
		element = t.element(s.element(), e.everyKey...).schema
	} else if len(e.elements) > 0 {
		element = e.elements[0]
		for _, other := range e.elements {
			element = loosest(element, other)
		}
	}
	for i, other := range e.elements {
		if !isEmpty(e.allowed[i]) && !alike(element, other) && (len(e.everyKey) == 0 || !isAny(other)) {
			t.drift(s, e.at, "the values of "+s.path+" differ by key, but a CRD has one schema for all the values of a map, "+admitsMore,
				"use one map for each type of value")
			if !hasCELType(element) {
				keys = props{} // one warning is enough
			}
		}
	}
	schema.XPreserveUnknownFields, schema.AdditionalProperties = nil, values(element)
	if !isEmpty(keys) {
		t.keyRule(s, e.at, schema, keys)
	}
}

// keyRule constrains the keys of a map by CEL, as a structural schema has no word for it.
func (t *translator) keyRule(s site, origin source.Place, schema *props, keys props) {
	test, ok := keyTest(keys)
	if !ok {
		t.dropKeys(s, origin)
		return
	}
	if t.output {
		return // CUE has checked the keys, and a rule could only cost
	}
	if !hasCELType(*schema) {
		t.drift(s, origin, fmt.Sprintf("the XRD cannot constrain the keys of %s, whose values have no type, %s", s.path, admitsMore), "give the values a type")
		return
	}
	message := "every key must satisfy " + test
	if alike(keys, props{Pattern: keys.Pattern}) {
		message = "every key must match " + strings.ReplaceAll(keys.Pattern, "\n", `\n`)
	}
	// The pattern is tried on every key, and CEL charges a unit for each four letters of it.
	perKey := int64(max(1, len(keys.Pattern)/4))
	addRuleTo(schema, s.places, rule{
		ValidationRule: extv1.ValidationRule{Rule: "self.all(k, " + test + ")", Message: message},
		origin:         Rule{At: origin, Carries: "the constraint on the keys", SizeLimit: max(1, celconfig.PerCallLimit/perKey)},
	})
}

// keyTest writes a condition on a string as a CEL expression about k.
func keyTest(c props) (test string, ok bool) {
	var tests []string
	ok = c.OneOf == nil && (c.Format == "" || c.Format == "ipv4" || c.Format == "cidr")
	nested := func(c props) string {
		test, nestedOK := keyTest(c)
		ok = ok && nestedOK
		return "(" + test + ")"
	}
	if c.Pattern != "" {
		tests = append(tests, "k.matches("+strconv.Quote(c.Pattern)+")")
	}
	if c.MinLength != nil {
		tests = append(tests, fmt.Sprintf("size(k) >= %d", *c.MinLength))
	}
	if c.MaxLength != nil {
		tests = append(tests, fmt.Sprintf("size(k) <= %d", *c.MaxLength))
	}
	if c.Enum != nil {
		var names []string
		for _, name := range c.Enum {
			names = append(names, string(name.Raw))
		}
		tests = append(tests, "k in ["+strings.Join(names, ", ")+"]")
	}
	if c.Not != nil {
		tests = append(tests, "!"+nested(*c.Not))
	}
	for _, part := range c.AllOf {
		tests = append(tests, nested(part))
	}
	var options []string
	for _, option := range c.AnyOf {
		options = append(options, nested(option))
	}
	if options != nil {
		tests = append(tests, "("+strings.Join(options, " || ")+")")
	}
	if tests == nil {
		return "true", ok
	}
	return strings.Join(tests, " && "), ok
}

// hasCELType reports whether a rule can be written on s.
func hasCELType(s props) bool {
	switch {
	case s.Items != nil:
		return hasCELType(*s.Items.Schema)
	case s.AdditionalProperties != nil:
		return hasCELType(*s.AdditionalProperties.Schema)
	}
	return !isAny(s)
}
