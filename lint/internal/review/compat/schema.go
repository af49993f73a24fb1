package compat

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
)

const (
	typeObject  = "object"
	typeArray   = "array"
	typeString  = "string"
	typeInteger = "integer"
	typeNumber  = "number"
	typeBoolean = "boolean"
)

// schemas compares what two schemas admit at one path. Whether the value may be left out, and
// what it is then, is up to the struct around it.
func (c *comparison) schemas(at fieldpath.Path, old, updated props) {
	if reflect.DeepEqual(old, updated) {
		return
	}
	if !slices.Equal(strings.Fields(old.Description), strings.Fields(updated.Description)) {
		c.add(Cosmetic, at, "the description changes")
	}
	switch {
	case !holdsTypes(updated, old):
		c.add(Invalid, at, "the type changes from %s to %s, so an XR that sets it is no longer valid", typeName(old), typeName(updated))
		return
	case !holdsTypes(old, updated):
		c.add(Compatible, at, "the type widens from %s to %s", typeName(old), typeName(updated))
	}
	switch was, is := takesNull(old), takesNull(updated); {
	case was && !is:
		c.add(Invalid, at, "null is no longer valid")
	case is && !was && !isAny(updated):
		c.add(Compatible, at, "null is now valid")
	}
	switch {
	case isAny(updated):
	case old.Type == typeObject:
		c.fields(at, old, updated)
	case old.Type == typeArray:
		c.schemas(at.Index(0), elementOf(old), elementOf(updated))
		c.uniqueness(at, old, updated)
	}
	c.constraints(at, old, updated)
	c.rules(at, old, updated)
	if keyword := leftover(old, updated); keyword != "" {
		c.add(Unclassified, at, "%s changes, and cuegate cannot tell what that does to existing XRs", keyword)
	}
}

// leftover names a keyword that differs and that no comparison has judged.
func leftover(old, updated props) string {
	rest := func(s props) any {
		s.Type, s.Description, s.Title, s.Example, s.ExternalDocs, s.Default, s.Nullable = "", "", "", nil, nil, nil, false
		s.Properties, s.Required, s.AdditionalProperties, s.Items, s.XPreserveUnknownFields, s.XIntOrString = nil, nil, nil, nil, nil, false
		s.XListType, s.XListMapKeys, s.XMapType, s.XValidations = nil, nil, nil, nil
		_, s = split(s)
		return jsontext.Value([]byte(text(s)))
	}
	if differences := fieldpath.Diff(rest(old), rest(updated)); len(differences) > 0 {
		return differences[0].Path[0].Key
	}
	return ""
}

func (c *comparison) fields(at fieldpath.Path, old, updated props) {
	for _, key := range slices.Sorted(maps.Keys(old.Properties)) {
		if _, declared := updated.Properties[key]; declared {
			c.field(at, key, old, updated)
		} else if other := others(updated); other == nil {
			c.removed = append(c.removed, field{path: at.Key(key), schema: old.Properties[key]})
		} else {
			c.add(Compatible, at.Key(key), "is no longer declared, but %s takes any key", name(at))
			c.field(at, key, old, updated)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(updated.Properties)) {
		if _, declared := old.Properties[key]; declared {
			continue
		}
		n := len(c.found)
		if other := others(old); other != nil {
			c.schemas(at.Key(key), *other, updated.Properties[key])
			if c.brokeSince(n) {
				c.found = c.found[:n]
				c.add(Invalid, at.Key(key), "is new, but %s took any key, so an XR may already hold a value there that is no longer valid", name(at))
				continue
			}
		}
		c.added = append(c.added, field{path: at.Key(key), schema: updated.Properties[key], required: xrd.Demands(updated, key)})
	}
	switch was, is := others(old), others(updated); {
	case was != nil && is != nil:
		c.schemas(at.Index(0), *was, *is)
	case was != nil:
		c.add(Invalid, at, "takes only the fields that it declares, so an XR with any other key is no longer valid")
	case is != nil:
		c.add(Compatible, at, "now takes keys that it does not declare")
	}
}

// field compares a field that the old struct declares and the new one admits.
func (c *comparison) field(parent fieldpath.Path, key string, oldParent, newParent props) {
	at := parent.Key(key)
	old := oldParent.Properties[key]
	updated := *fieldOf(newParent, key)
	n, added := len(c.found), len(c.added)
	c.schemas(at, old, updated)
	// A struct or a list loses its default when something in it becomes required. That is one cause.
	if c.brokeSince(n) || slices.ContainsFunc(c.added[added:], func(f field) bool { return f.required }) {
		return
	}
	was, is := defaultOf(old), defaultOf(updated)
	switch wasRequired, isRequired := xrd.Demands(oldParent, key), xrd.Demands(newParent, key); {
	case isRequired && !wasRequired:
		c.add(Invalid, at, "is now required, so an XR that leaves it out is no longer valid")
	case wasRequired && !isRequired && is != "":
		c.add(Compatible, at, "is no longer required, and defaults to %s", is)
	case wasRequired && !isRequired:
		c.add(Compatible, at, "is no longer required")
	case text(xrd.Meaning(old)["default"]) == text(xrd.Meaning(updated)["default"]):
	case was == "":
		c.add(Default, at, "now defaults to %s, which existing XRs that leave it out get too", is)
	case is == "":
		c.add(Default, at, "no longer defaults to %s; existing XRs have stored that value and keep it, and new ones have none", was)
	default:
		c.add(Default, at, "the default changes from %s to %s; existing XRs have stored the old one and keep it, so only new ones get %[2]s", was, is)
	}
}

func defaultOf(s props) string {
	if s.Default == nil {
		return ""
	}
	return show(jsontext.Value(s.Default.Raw))
}

func (c *comparison) uniqueness(at fieldpath.Path, old, updated props) {
	was, is := uniqueBy(old), uniqueBy(updated)
	redefaulted := slices.ContainsFunc(old.XListMapKeys, func(key string) bool {
		is := elementOf(updated).Properties[key].Default
		return is != nil && elementOf(old).Properties[key].Default != nil && !reflect.DeepEqual(elementOf(old).Properties[key].Default, is)
	})
	switch {
	case is == "" && was == "", is == was && !redefaulted:
	case is == "":
		c.add(Compatible, at, "items need no longer be %s", was)
	case was != "" && redefaulted:
		c.add(Unclassified, at, "the default of a key changes, so two items that were distinct may now be the same")
	case was != "" && subset(old.XListMapKeys, updated.XListMapKeys) && len(old.XListMapKeys) > 0:
		c.add(Compatible, at, "items were %s, and are now %s", was, is)
	default:
		c.add(Invalid, at, "items must now be %s, so an XR that repeats one is no longer valid", is)
	}
}

func uniqueBy(list props) string {
	switch {
	case list.XListType == nil || *list.XListType == "atomic":
		return ""
	case len(list.XListMapKeys) > 0:
		return "unique by " + strings.Join(slices.Sorted(slices.Values(list.XListMapKeys)), " and ")
	}
	return "unique"
}

// status looks at fields and types only. The module writes the status afresh, so no constraint
// strands a composite; but an apply fails on an object that stores a value of another type.
func (c *comparison) status(at fieldpath.Path, old, updated props) {
	numbers := []string{typeInteger, typeNumber}
	switch {
	case isAny(updated):
		return
	case !holdsTypes(updated, old) && !subset([]string{old.Type, updated.Type}, numbers):
		c.add(Invalid, at, "the type changes from %s to %s, so the status that an XR has stored is no longer valid", typeName(old), typeName(updated))
		return
	}
	for _, key := range slices.Sorted(maps.Keys(old.Properties)) {
		if is := fieldOf(updated, key); is != nil {
			c.status(at.Key(key), old.Properties[key], *is)
			continue
		}
		place, what := at, "is removed"
		for _, other := range slices.Sorted(maps.Keys(updated.Properties)) {
			if fieldOf(old, other) == nil && len(updated.Properties) == len(old.Properties) && holdsTypes(updated.Properties[other], old.Properties[key]) {
				place, what = at.Key(other), "seems to be renamed to "+name(at.Key(other))
				break
			}
		}
		c.addOn(place, StatusLost, at.Key(key), "%s, so whatever reads it finds nothing", what)
	}
	for _, key := range slices.Sorted(maps.Keys(updated.Properties)) {
		if _, declared := old.Properties[key]; !declared {
			c.add(Compatible, at.Key(key), "is new")
		}
	}
	if was, is := xrd.ElementOf(&old), xrd.ElementOf(&updated); was != nil && is != nil {
		c.status(at.Index(0), *was, *is)
	}
}

func anyValue() props { return props{XPreserveUnknownFields: new(true), Nullable: true} }

func isAny(s props) bool { return s.Type == "" && !s.XIntOrString }

func takesNull(s props) bool { return s.Nullable && s.Enum == nil }

func typesOf(s props) []string {
	switch {
	case s.XIntOrString:
		return []string{typeInteger, typeString}
	case isAny(s):
		return []string{typeBoolean, typeInteger, typeNumber, typeString, typeArray, typeObject}
	case s.Type == typeNumber:
		return []string{typeInteger, typeNumber}
	}
	return []string{s.Type}
}

// holdsTypes reports whether wide has a type for every value of narrow.
func holdsTypes(wide, narrow props) bool { return subset(typesOf(narrow), typesOf(wide)) }

func typeName(s props) string {
	switch {
	case s.XIntOrString:
		return "integer or string"
	case isAny(s):
		return "any value"
	}
	return s.Type
}

func elementOf(list props) props {
	if element := xrd.ElementOf(&list); element != nil {
		return *element
	}
	return anyValue()
}

// others returns the schema of the fields that a struct does not declare, or nil if it is closed.
func others(s props) *props {
	if s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields || s.AdditionalProperties != nil && s.AdditionalProperties.Allows {
		return new(elementOf(s))
	}
	return xrd.ElementOf(&s)
}

// fieldOf returns the schema of a field, or nil if the struct refuses it.
func fieldOf(s props, key string) *props {
	if declared, ok := s.Properties[key]; ok {
		return &declared
	}
	return others(s)
}

func subset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(item string) bool { return !slices.Contains(all, item) })
}
