package patches

import (
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/scaffold/cuetext"
)

// always is the condition that needs no test.
const always = ""

// The types of values, in OpenAPI's words.
const (
	unknown = ""
	text    = "string"
	integer = "integer"
	number  = "number"
	boolean = "boolean"
	array   = "array"
	object  = "object"
)

// value is a CUE expression, which may be evaluated only under a condition.
type value struct {
	when, expr string
	typ        string
	// flat is set for a map that is known to hold only scalars.
	flat bool
}

func constant(data any) value { return value{expr: cuetext.Data(data), typ: typeOf(data)} }

func typeOf(data any) string {
	switch data.(type) {
	case string:
		return text
	case int64:
		return integer
	case float64:
		return number
	case bool:
		return boolean
	case []any:
		return array
	case map[string]any:
		return object
	}
	return unknown
}

func (v value) mayBeMap() bool { return v.typ == object || v.typ == unknown && v.expr != "null" }

// becomes returns another expression under the same condition.
func (v value) becomes(typ, expr string) value { return value{when: v.when, expr: expr, typ: typ} }

// at returns what a value may have at a path.
func (v value) at(path fieldpath.Path) value {
	if len(path) == 0 {
		return v
	}
	expr := cuetext.Selector(v.expr, path)
	return value{when: allOf(v.when, exists(expr)), expr: expr}
}

func exists(expr string) string { return expr + " != _|_" }

// guarded returns a declaration or an element that is there only under a condition.
func guarded(when, declaration string) string {
	switch {
	case when == always:
		return declaration
	case strings.Contains(declaration, "\n"):
		return "if " + when + " {\n" + declaration + "\n}"
	}
	return "if " + when + " {" + declaration + "}"
}

// first returns the first of some values that is there.
func first(values ...value) value {
	if sure := slices.IndexFunc(values, func(v value) bool { return v.when == always }); sure >= 0 {
		values = values[:sure+1]
	}
	if len(values) == 1 {
		return values[0]
	}
	chosen := value{typ: values[0].typ, flat: true}
	var conditions, elements []string
	for _, v := range values {
		conditions = append(conditions, v.when)
		elements = append(elements, guarded(v.when, v.expr))
		chosen.flat = chosen.flat && v.flat
		if v.typ != chosen.typ {
			chosen.typ = unknown
		}
	}
	chosen.when = anyOf(conditions...)
	chosen.expr = cuetext.List(elements) + "[0]"
	return chosen
}

func allOf(conditions ...string) string {
	conditions = slices.DeleteFunc(distinct(conditions), func(when string) bool { return when == always })
	for i, when := range conditions {
		if len(conditions) > 1 && strings.Contains(when, " || ") {
			conditions[i] = "(" + when + ")"
		}
	}
	return strings.Join(conditions, " && ")
}

// anyOf takes at least one condition.
func anyOf(conditions ...string) string {
	if slices.Contains(conditions, always) {
		return always
	}
	return strings.Join(distinct(conditions), " || ")
}

func distinct(texts []string) []string {
	var kept []string
	for _, one := range texts {
		if !slices.Contains(kept, one) {
			kept = append(kept, one)
		}
	}
	return kept
}
