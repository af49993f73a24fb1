package compat

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// constraints compares the conditions on a value itself: bounds, patterns, enums, sizes, and
// what allOf, anyOf, oneOf and not make of them.
func (c *comparison) constraints(at fieldpath.Path, old, updated props) {
	spelt := describe(old, updated)
	what := cmp.Or(spelt, "the defaults inside it change")
	switch answer := admitsAll(old, updated); {
	case answer.refuses != "":
		c.add(Invalid, at, "%s, so an XR with %s is no longer valid", what, answer.refuses)
	case !answer.proved:
		c.add(Unclassified, at, "%s, and cuegate cannot show that every value that was valid still is", what)
	case spelt != "" && !admitsAll(updated, old).proved:
		c.add(Compatible, at, "%s", what)
	}
}

// describe says how the conditions differ, or "" if they are spelt alike.
func describe(old, updated props) string {
	keywords := func(s props) map[string]any {
		conditions, _ := split(s)
		conditions.Type = s.Type
		return xrd.Meaning(conditions)
	}
	was, is := keywords(old), keywords(updated)
	both := maps.Clone(was)
	maps.Copy(both, is)
	var parts []string
	for _, keyword := range slices.Sorted(maps.Keys(both)) {
		a, b := was[keyword], is[keyword]
		switch {
		case text(a) == text(b):
		case keyword == "enum" && a != nil && b != nil:
			parts = append(parts, describeEnum(a, b))
		case keyword == "anyOf" || keyword == "oneOf" || keyword == "not":
			parts = append(parts, "the constraint under "+keyword+" changes")
		case a == nil:
			parts = append(parts, fmt.Sprintf("%s is now %s", keyword, show(b)))
		case b == nil:
			parts = append(parts, fmt.Sprintf("%s is no longer %s", keyword, show(a)))
		default:
			parts = append(parts, fmt.Sprintf("%s changes from %s to %s", keyword, show(a), show(b)))
		}
	}
	return strings.Join(parts, ", ")
}

func describeEnum(old, updated any) string {
	only := func(in, notIn any) string {
		these, _ := in.([]any)
		those, _ := notIn.([]any)
		these = slices.DeleteFunc(slices.Clone(these), func(v any) bool {
			return slices.ContainsFunc(those, func(other any) bool { return reflect.DeepEqual(v, other) })
		})
		return strings.TrimSuffix(strings.TrimPrefix(show(these), "["), "]")
	}
	switch lost, gained := only(old, updated), only(updated, old); {
	case lost == "":
		return "now also offers " + gained
	case gained == "":
		return "no longer offers " + lost
	default:
		return "offers " + gained + " and no longer " + lost
	}
}

// split separates a schema's conditions on the value from all else that it says.
func split(s props) (conditions, rest props) {
	for _, part := range keywordsOf(&s) {
		mine := reflect.ValueOf(&conditions).Elem()
		theirs := reflect.ValueOf(part)
		for i := range mine.NumField() {
			if !theirs.Field(i).IsZero() {
				mine.Field(i).Set(theirs.Field(i))
			}
		}
	}
	conditions.AllOf, s.AllOf = s.AllOf, nil
	return conditions, s
}

// keywordsOf takes the conditions but allOf out of s, and returns a schema for each.
func keywordsOf(s *props) []props {
	return slices.DeleteFunc([]props{
		{Minimum: take(&s.Minimum), ExclusiveMinimum: take(&s.ExclusiveMinimum)},
		{Maximum: take(&s.Maximum), ExclusiveMaximum: take(&s.ExclusiveMaximum)},
		{MultipleOf: take(&s.MultipleOf)}, {Enum: take(&s.Enum)}, {Pattern: take(&s.Pattern)}, {Format: take(&s.Format)},
		{MinLength: take(&s.MinLength)}, {MaxLength: take(&s.MaxLength)},
		{MinItems: take(&s.MinItems)}, {MaxItems: take(&s.MaxItems)},
		{MinProperties: take(&s.MinProperties)}, {MaxProperties: take(&s.MaxProperties)},
		{AnyOf: take(&s.AnyOf)}, {OneOf: take(&s.OneOf)}, {Not: take(&s.Not)},
	}, isEmpty)
}

func take[T any](from *T) (value T) {
	value, *from = *from, value
	return value
}

func isEmpty(s props) bool { return reflect.ValueOf(s).IsZero() }

// conjuncts returns simple conditions that together mean what condition does.
func conjuncts(condition props) []props {
	nested := take(&condition.AllOf)
	for _, options := range []*[]props{&condition.AnyOf, &condition.OneOf} {
		if len(*options) == 1 {
			nested = slices.Concat(nested, take(options))
		}
	}
	parts := keywordsOf(&condition)
	if !isEmpty(condition) { // required, properties and items, as anyOf and its kin may hold
		parts = append(parts, condition)
	}
	for _, part := range nested {
		parts = append(parts, conjuncts(part)...)
	}
	return parts
}

// conditionsOf returns the conjuncts of a schema's conditions.
func conditionsOf(s props) []props {
	conditions, _ := split(s)
	return conjuncts(conditions)
}

// visit calls do for each condition, and for those on the same value within them.
func visit(conditions []props, do func(props)) {
	for _, c := range conditions {
		do(c)
		visit(slices.Concat(c.AllOf, c.AnyOf, c.OneOf), do)
		if c.Not != nil {
			visit([]props{*c.Not}, do)
		}
	}
}

func mentions(conditions []props, test func(props) bool) (found bool) {
	visit(conditions, func(c props) { found = found || test(c) })
	return found
}
