package compat

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/kube/kubeversion"
)

// answer is a proof, a counterexample in words, or neither.
type answer struct {
	proved  bool
	refuses string
}

// admitsAll asks whether every value that meets the conditions of old meets those of updated.
func admitsAll(old, updated props) answer {
	q := question{old: old, updated: updated, given: conditionsOf(old)}
	all := answer{proved: true}
	for _, goal := range conditionsOf(updated) {
		one := q.settle(goal)
		if one.refuses != "" {
			return one
		}
		all.proved = all.proved && one.proved
	}
	return all
}

type question struct {
	old, updated props
	given        []props
}

// settle decides one condition of the new schema.
func (q question) settle(goal props) answer {
	if one, isSize := q.size(goal); isSize {
		return one
	}
	// Defaults are filled in before a condition sees the value.
	if follows(q.given, goal) && sameDefaults(q.old, q.updated, []props{goal}) {
		return answer{proved: true}
	}
	// Counting letters makes a search for strings long, so it is first tried without.
	unbounded := slices.DeleteFunc(slices.Clone(q.given), func(c props) bool { return c.MinLength != nil || c.MaxLength != nil })
	one := q.try(unbounded, goal)
	if one == (answer{}) && len(unbounded) < len(q.given) {
		one = q.try(q.given, goal)
	}
	return one
}

// try has the API server's validator judge one value of every class that the conditions tell
// apart. A proof assumes only some of what is given; a counterexample meets it all.
func (q question) try(assumed []props, goal props) answer {
	conditions := append(slices.Clone(assumed), goal)
	// A format has no classes that could be listed, so a proof must hold whether or not it is met.
	cases := [][]props{conditions}
	for _, format := range formatsOf(conditions) {
		var both [][]props
		for _, one := range cases {
			both = append(both, assume(one, format, true), assume(one, format, false))
		}
		cases = both
	}
	values, proved := samples(q.old, cases[0])
	stored, restored := defaulter(q.old), defaulter(q.updated)
	wasValid, isValid := validator(q.old, q.given...), validator(q.updated, goal)
	for _, value := range values {
		if wasValid(stored(value)) && !isValid(restored(value)) {
			return answer{refuses: example(value)}
		}
	}
	for _, one := range cases {
		wasValid, isValid := validator(q.old, one[:len(assumed)]...), validator(q.updated, one[len(assumed)])
		proved = proved && !slices.ContainsFunc(values, func(value any) bool { return wasValid(stored(value)) && !isValid(restored(value)) })
	}
	return answer{proved: proved}
}

// formatsOf returns the first few formats of strings that the conditions name.
func formatsOf(conditions []props) (formats []string) {
	visit(conditions, func(c props) {
		if hasFormat(c) && len(formats) < 4 && !slices.Contains(formats, c.Format) && !slices.Contains([]string{"int32", "int64", "float", "double"}, c.Format) {
			formats = append(formats, c.Format)
		}
	})
	return formats
}

// assume returns the conditions as they are for a value that meets a format, or does not.
func assume(conditions []props, format string, met bool) []props {
	conditions = slices.Clone(conditions)
	for i := range conditions {
		c := &conditions[i]
		c.AllOf, c.AnyOf, c.OneOf = assume(c.AllOf, format, met), assume(c.AnyOf, format, met), assume(c.OneOf, format, met)
		if c.Not != nil {
			c.Not = &assume([]props{*c.Not}, format, met)[0]
		}
		if c.Format == format {
			c.Format = ""
			if !met {
				c.AllOf = append(c.AllOf, props{Not: &props{}})
			}
		}
	}
	return conditions
}

func hasFormat(c props) bool { return c.Format != "" }

// follows reports whether the goal is among what is given, or is a choice that covers some of it.
func follows(given []props, goal props) bool {
	offers := func(known []props) bool {
		return slices.ContainsFunc(goal.AnyOf, func(option props) bool {
			return !slices.ContainsFunc(conjuncts(option), func(part props) bool { return !follows(known, part) })
		})
	}
	return offers(given) || slices.ContainsFunc(given, func(c props) bool {
		return reflect.DeepEqual(c, goal) ||
			c.AnyOf != nil && !slices.ContainsFunc(c.AnyOf, func(option props) bool { return !offers(conjuncts(option)) })
	})
}

// sameDefaults reports whether the conditions see the same value under both schemas.
func sameDefaults(old, updated props, conditions []props) bool {
	counts := mentions(conditions, countsFields)
	whole := mentions(conditions, func(c props) bool { return c.Enum != nil || c.Items != nil })
	if was, is := xrd.ElementOf(&old), xrd.ElementOf(&updated); whole && was != nil && is != nil && !sameDefaults(*was, *is, conditions) {
		return false
	}
	named := fieldConditions(conditions)
	for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(old.Properties)), maps.Keys(updated.Properties)) {
		was, is := old.Properties[key], updated.Properties[key]
		inner, isNamed := named[key]
		if whole {
			inner = conditions
		}
		if (counts || isNamed) && (was.Default == nil) != (is.Default == nil) {
			return false
		}
		if inner != nil && (!reflect.DeepEqual(was.Default, is.Default) || !sameDefaults(was, is, inner)) {
			return false
		}
	}
	return true
}

func countsFields(c props) bool { return c.MinProperties != nil || c.MaxProperties != nil }

// size decides a goal that bounds the length of a string or a list, or the number of fields.
func (q question) size(goal props) (one answer, isSize bool) {
	const none = 1 << 62
	least, most := int64(0), int64(none)
	for _, c := range q.given {
		for _, bound := range []*int64{c.MinItems, c.MinProperties, c.MinLength} {
			if bound != nil {
				least = max(least, *bound)
			}
		}
		for _, bound := range []*int64{c.MaxItems, c.MaxProperties, c.MaxLength} {
			if bound != nil {
				most = min(most, *bound)
			}
		}
	}
	if q.old.Type == typeObject && others(q.old) == nil {
		most = min(most, int64(len(q.old.Properties)))
	}
	always := int64(0)
	for key, is := range q.updated.Properties {
		was, declared := q.old.Properties[key]
		switch {
		case is.Default != nil && !declared, is.Default != nil && was.Default == nil && most < int64(len(q.old.Properties)):
			most++
		case is.Default == nil && was.Default != nil:
			least--
		}
		if is.Default != nil || xrd.Demands(q.old, key) {
			always++
		}
	}
	least = max(least, always)
	verdict := func(holds bool, format string, n int64) (answer, bool) {
		switch {
		case holds:
			return answer{proved: true}, true
		case mentions(q.given, func(c props) bool {
			return c.Enum != nil || c.AnyOf != nil || c.OneOf != nil || c.Not != nil || c.Pattern != "" || hasFormat(c)
		}):
			return answer{}, false // these may bound the size too
		}
		return answer{refuses: fmt.Sprintf(format, n)}, true
	}
	switch {
	case goal.MinLength != nil && q.old.Type == typeString:
		return verdict(least >= *goal.MinLength, "fewer characters than %d", *goal.MinLength)
	case goal.MaxLength != nil && q.old.Type == typeString:
		return verdict(most <= *goal.MaxLength, "more characters than %d", *goal.MaxLength)
	case goal.MinItems != nil:
		return verdict(least >= *goal.MinItems, "fewer items than %d", *goal.MinItems)
	case goal.MaxItems != nil:
		return verdict(most <= *goal.MaxItems, "more items than %d", *goal.MaxItems)
	case goal.MinProperties != nil:
		return verdict(least >= *goal.MinProperties, "fewer fields than %d", *goal.MinProperties)
	case goal.MaxProperties != nil:
		return verdict(most <= *goal.MaxProperties, "more fields than %d", *goal.MaxProperties)
	}
	return answer{}, false
}

func example(value any) string {
	switch value := value.(type) {
	case map[string]any:
		if len(value) == 0 {
			return "none of these fields set"
		}
		return strings.Join(slices.Sorted(maps.Keys(value)), " and ") + " set"
	case string:
		if n := utf8.RuneCountInString(value); n > 20 {
			return fmt.Sprintf("a value of %d characters", n)
		}
	}
	return show(value)
}

// validator returns the API server's test of some conditions on a value of the schema.
func validator(s props, conditions ...props) func(any) bool {
	kubeversion.Use()
	all := props{AllOf: slices.Clone(conditions)}
	for i := range all.AllOf {
		if hasFormat(all.AllOf[i]) {
			all.AllOf[i].Type = s.Type // the server knows a format by its type
		}
	}
	v, _, err := validation.NewSchemaValidator(internal(all))
	return func(value any) bool { return err == nil && v.Validate(value).IsValid() }
}

// defaulter returns a function that gives a value with the schema's defaults filled in.
func defaulter(s props) func(any) any {
	structural, _ := schema.NewStructural(internal(s)) // nil has no defaults, and the XRD's rules report the error
	return func(value any) any {
		value = runtime.DeepCopyJSONValue(value)
		defaulting.Default(value, structural)
		return value
	}
}

func internal(s props) *apiextensions.JSONSchemaProps {
	var out apiextensions.JSONSchemaProps
	_ = extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&s, &out, nil) // it fails only on malformed JSON
	return &out
}
