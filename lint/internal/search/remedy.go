package search

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// remedy is the constraint that would keep a witness out.
type remedy struct {
	// Remedy is zero where the rule's own remedy is the better one.
	renderer.Remedy
	// closes is set where the fault lies in a value, so that the constraint mends every line that takes it.
	closes bool
	// partner is another field whose value the fault depends on.
	partner *specgen.Choice
}

func (r remedy) exists() bool { return r.Kind != 0 }

func narrowing(f *specgen.Field, kind renderer.RemedyKind, value any) remedy {
	return remedy{Remedy: renderer.Remedy{Kind: kind, Field: f.String(), OfKeys: f.IsKey, Value: fmt.Sprint(value)}, closes: true}
}

func bounding(f *specgen.Field, operator string, limit any) remedy {
	found := narrowing(f, renderer.Bound, jsontext.Compact(limit))
	found.Operator = operator
	return found
}

func comparing(f *specgen.Field, operator string, other *specgen.Choice) remedy {
	found := ruleOn([]*specgen.Field{f, other.Field}, func(names []string) string { return names[0] + " " + operator + " " + names[1] })
	found.partner = other
	return found
}

// ruleOn proposes a CEL rule on the struct that holds all of the fields.
func ruleOn(fields []*specgen.Field, rule func(names []string) string) remedy {
	around := fields[0].Parent
	for slices.ContainsFunc(fields, func(f *specgen.Field) bool { return !f.Below(around) }) {
		around = around.Parent
	}
	names := make([]string, len(fields))
	for i, f := range fields {
		if names[i] = "self" + strings.TrimPrefix(f.String(), around.String()); strings.ContainsAny(names[i], "[*-") || f.IsKey {
			return remedy{}
		}
	}
	return remedy{Remedy: renderer.Remedy{Kind: renderer.Rule, Field: around.String(), Value: rule(names)}}
}

// excluding proposes a rule against a combination of switches.
func excluding(culprits []*specgen.Choice) remedy {
	var fields []*specgen.Field
	for _, c := range culprits {
		if fields = append(fields, c.Field); c.Kind != specgen.Literal && c.Kind != specgen.Present {
			return remedy{}
		}
	}
	if len(fields) < 2 {
		return remedy{}
	}
	return ruleOn(fields, func(names []string) string {
		for i, c := range culprits {
			name := names[i]
			switch c.Value {
			case nil:
				names[i] = "has(" + name + ")"
				continue
			case true:
			case false:
				names[i] = "!" + name
			default:
				names[i] += " == " + strings.ReplaceAll(jsontext.Compact(c.Value), `"`, "'")
			}
			if c.Field.Default == nil && !slices.Contains(c.Field.Parent.Schema.Required, c.Field.Name) {
				names[i] = "has(" + name + ") && " + names[i]
			}
		}
		return "!(" + strings.Join(names, " && ") + ")"
	})
}

// constraintOn proposes what needs no more renders to be found.
func constraintOn(c *specgen.Choice, fault *finding.Fault) remedy {
	f := c.Field
	text, isText := c.Value.(string)
	switch {
	case isEmpty(c) && f.IsMap():
		return narrowing(f, renderer.MinProperties, 1)
	case isEmpty(c):
		return narrowing(f, renderer.MinItems, 1)
	case c.Kind == specgen.Absent && f.Default == nil:
		return narrowing(f, renderer.Require, "")
	case c.Kind == specgen.Null:
		return narrowing(f, renderer.Exclude, "null")
	case c.Kind == specgen.Repeated && c.Shared != nil:
		return narrowing(f, renderer.UniqueBy, c.Shared.Name)
	case c.Kind == specgen.Repeated:
		return narrowing(f, renderer.UniqueItems, "")
	case c.Kind == specgen.Literal && f.Schema.Type != "boolean" && c.Value != nil:
		return remedy{Remedy: renderer.Remedy{Kind: renderer.HandleValue, Field: f.String(), Value: jsontext.Compact(c.Value)}}
	case !isText:
		return remedy{}
	}
	clashes := fault.Constraint.Kind == renderer.Exclude || fault.Code == renderer.Conflict
	if fault.Constraint.Kind != 0 && !clashes {
		return narrowing(f, fault.Constraint.Kind, fault.Constraint.Value)
	}
	// A fixture's value may be a secret.
	if text == "" || clashes && !c.Known {
		return narrowing(f, renderer.Exclude, jsontext.Compact(text))
	}
	return narrowing(f, renderer.Narrow, "a pattern that admits only what works")
}
