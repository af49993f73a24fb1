package search

import (
	"reflect"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// comparing proposes a CEL rule between a field and that of another choice.
func comparing(f *specgen.Field, operator string, other *specgen.Choice) remedy {
	found := ruleOn([]*specgen.Field{f, other.Field}, func(names []string) string { return names[0] + " " + operator + " " + names[1] })
	found.partner = other
	found.field = f
	found.admitsSpec = func(spec renderer.Object) bool {
		own, others := f.ValuesIn(spec), other.Field.ValuesIn(spec)
		return len(own) == 0 || len(others) == 0 || compares(own[0], operator, others[0])
	}
	return found
}

// compares reports whether a comparison holds of two values. It holds of all that are no numbers.
func compares(a any, operator string, b any) bool {
	x, isNumber := specgen.Float(a)
	y, isNumberToo := specgen.Float(b)
	results := map[string]bool{"<": x < y, "<=": x <= y, ">": x > y, ">=": x >= y, "!=": x != y}
	return !isNumber || !isNumberToo || results[operator]
}

// ruleOn proposes a CEL rule on the struct that holds all of the fields.
func ruleOn(fields []*specgen.Field, rule func(names []string) string) remedy {
	around := fields[0].Parent
	for slices.ContainsFunc(fields, func(f *specgen.Field) bool { return !f.Below(around) }) {
		around = around.Parent
	}
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = "self" + strings.TrimPrefix(f.String(), around.String())
		if strings.ContainsAny(names[i], "[*-") || f.IsKey {
			return remedy{}
		}
	}
	return remedy{Remedy: renderer.Remedy{Kind: renderer.Rule, Field: around.String(), Value: rule(names)}}
}

// excluding proposes a rule against a combination of switches.
func excluding(culprits []*specgen.Choice) remedy {
	var fields []*specgen.Field
	for _, c := range culprits {
		if !isSwitch(c) {
			return remedy{}
		}
		fields = append(fields, c.Field)
	}
	if len(fields) < 2 {
		return remedy{}
	}
	found := ruleOn(fields, func(names []string) string { return noneTogether(culprits, names) })
	found.field = fields[0]
	found.admitsSpec = func(spec renderer.Object) bool {
		return slices.ContainsFunc(culprits, func(c *specgen.Choice) bool {
			values := c.Field.ValuesIn(spec)
			return len(values) == 0 || c.Value != nil && !reflect.DeepEqual(values[0], c.Value)
		})
	}
	return found
}

// onlyBeside turns a bound into a rule that applies it only beside the other culprits, if those are switches.
func onlyBeside(bound remedy, culprits []*specgen.Choice) remedy {
	var switches []*specgen.Choice
	fields := []*specgen.Field{bound.field}
	for _, c := range culprits {
		if c.Field == bound.field {
			continue
		}
		if !isSwitch(c) || c.Field.Path == nil {
			return handling(bound.field)
		}
		switches = append(switches, c)
		fields = append(fields, c.Field)
	}
	found := ruleOn(fields, func(names []string) string {
		return noneTogether(switches, names[1:]) + " || " + names[0] + " " + bound.Operator + " " + bound.Value
	})
	if !found.exists() || bound.field.Optional() {
		return handling(bound.field)
	}
	found.field = bound.field
	found.closes = bound.closes
	return found
}

func isSwitch(c *specgen.Choice) bool { return c.Kind == specgen.Literal || c.Kind == specgen.Present }

// noneTogether returns the CEL that holds unless the fields of the names all have their choices.
func noneTogether(choices []*specgen.Choice, names []string) string {
	tests := make([]string, len(choices))
	for i, c := range choices {
		tests[i] = testFor(c, names[i])
	}
	return "!(" + strings.Join(tests, " && ") + ")"
}

// testFor returns the CEL that holds where the field of a name has a choice.
func testFor(c *specgen.Choice, name string) string {
	var test string
	switch c.Value {
	case nil:
		return "has(" + name + ")"
	case true:
		test = name
	case false:
		test = "!" + name
	default:
		test = name + " == " + strings.ReplaceAll(jsontext.Compact(c.Value), `"`, "'")
	}
	if c.Field.Optional() {
		return "has(" + name + ") && " + test
	}
	return test
}
