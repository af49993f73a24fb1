package apifile

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/scaffold/cuetext"
)

// terms returns the bounds, the pattern and the sizes of one level of a schema.
func terms(s props) []string {
	return slices.Concat(
		numberTerms(s), textTerms(s),
		count("list.MinItems", s.MinItems), count("list.MaxItems", s.MaxItems),
		count("struct.MinFields", s.MinProperties), count("struct.MaxFields", s.MaxProperties),
	)
}

func numberTerms(s props) []string {
	found := slices.Concat(bound(">", s.Minimum, s.ExclusiveMinimum), bound("<", s.Maximum, s.ExclusiveMaximum))
	if s.MultipleOf != nil {
		found = append(found, cuetext.Call("math.MultipleOf", jsontext.Compact(*s.MultipleOf)))
	}
	return found
}

func textTerms(s props) []string {
	var found []string
	if s.Pattern != "" {
		found = append(found, "=~"+cuetext.Quote(s.Pattern))
	}
	return slices.Concat(found, count("strings.MinRunes", s.MinLength), count("strings.MaxRunes", s.MaxLength))
}

func bound(operator string, n *float64, exclusive bool) []string {
	if n == nil {
		return nil
	}
	if !exclusive {
		operator += "="
	}
	limit := jsontext.Compact(*n)
	// The formatter would join < and a minus sign to an arrow.
	if operator == "<" && strings.HasPrefix(limit, "-") {
		limit = "(" + limit + ")"
	}
	return []string{operator + limit}
}

func count(function string, n *int64) []string {
	if n == nil {
		return nil
	}
	return []string{cuetext.Call(function, strconv.FormatInt(*n, 10))}
}

// withoutTypeChoice drops the anyOf of two types that Kubernetes allows beside x-kubernetes-int-or-string.
func withoutTypeChoice(s props) props {
	if s.XIntOrString && len(s.AnyOf) > 0 && s.AnyOf[0].Type != "" {
		s.AnyOf = nil
	}
	return s
}

// matches returns oneOf, anyOf, allOf and not as calls of matchN. One that CUE cannot say in full is left out.
func matches(s props) []string {
	found, _ := exactMatches(s)
	return found
}

func exactMatches(s props) (found []string, complete bool) {
	complete = true
	add := func(count string, schemas []props) {
		var conditions []string
		for _, schema := range schemas {
			text, ok := condition(schema)
			if !ok {
				complete = false
				return
			}
			conditions = append(conditions, text)
		}
		if len(conditions) > 0 {
			found = append(found, cuetext.Call("matchN", count, cuetext.List(conditions)))
		}
	}
	add("1", s.OneOf)
	add(">=1", s.AnyOf)
	add(strconv.Itoa(len(s.AllOf)), s.AllOf)
	if s.Not != nil {
		add("0", []props{*s.Not})
	}
	return found, complete
}

// condition returns a schema that stands under oneOf or its kin, where it has no type. It must be exact, since it may be negated.
func condition(s props) (string, bool) {
	parts, ok := exactMatches(s)
	if !ok || s.Format != "" {
		return "", false
	}
	parts = append(terms(s), parts...)
	if values := choices(s); len(values) > 0 {
		parts = append(parts, grouped(strings.Join(values, " | ")))
	}
	if s.Items != nil && s.Items.Schema != nil {
		item, ok := condition(*s.Items.Schema)
		if !ok {
			return "", false
		}
		parts = append(parts, "[..."+grouped(item)+"]")
	}
	if len(s.Required)+len(s.Properties) > 0 {
		fields, ok := fieldsCondition(s)
		if !ok {
			return "", false
		}
		parts = append(parts, fields)
	}
	if len(parts) == 0 {
		return "_", true
	}
	return strings.Join(parts, " & "), true
}

func fieldsCondition(s props) (string, bool) {
	names := slices.AppendSeq(slices.Clone(s.Required), maps.Keys(s.Properties))
	slices.Sort(names)
	var fields []string
	for _, name := range slices.Compact(names) {
		value, ok := condition(s.Properties[name])
		if !ok {
			return "", false
		}
		marker := "?"
		if slices.Contains(s.Required, name) {
			marker = "!"
		}
		fields = append(fields, cuetext.Label(name)+marker+": "+value)
	}
	return "{" + strings.Join(fields, ", ") + "}", true
}
