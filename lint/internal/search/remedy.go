package search

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// remedy is the constraint that would keep a witness out.
type remedy struct {
	// text is "" where the rule's own remedy is the better one.
	text string
	// closes is set where the fault lies in a value, so that the constraint mends every line that takes it.
	closes bool
	// partner is another field whose value the fault depends on.
	partner *specgen.Choice
}

func narrowing(f *specgen.Field, constraint string) remedy {
	name := f.String()
	if f.IsKey {
		name = "the keys of " + name
	}
	return remedy{text: fmt.Sprintf("narrow %s with %s, or handle such a value in the transform", name, constraint), closes: true}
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
	return remedy{text: fmt.Sprintf("handle the combination in the transform, or refuse it with @cuegate(rule=%q) in %s",
		rule(names), strings.Replace(around.String(), "spec", "#Spec", 1))}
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
				names[i] += " == " + strings.ReplaceAll(compact(c.Value), `"`, "'")
			}
			if c.Field.Default == nil && !slices.Contains(c.Field.Parent.Schema.Required, c.Field.Name) {
				names[i] = "has(" + name + ") && " + names[i]
			}
		}
		return "!(" + strings.Join(names, " && ") + ")"
	})
}

// shapes gives a constraint for the words in which the API server asks for a form of text.
var shapes = []struct{ words, constraint string }{
	{"DNS-1035 label", `=~"^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$"`},
	{"RFC 1123 label", `=~"^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"`},
	{"subdomain", `=~"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"`},
	{"valid label", `=~"^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"`},
	{"name part", `=~"^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"`},
	{"config key", `=~"^[A-Za-z0-9][-A-Za-z0-9_.]{0,252}$"`},
	{"quantit", `=~"^[0-9]+(\\.[0-9]+)?(m|k|M|G|T|Ki|Mi|Gi|Ti)?$"`},
	{"CIDR", "net.IPCIDR"},
	{"IP address", "net.IP"},
}

// constraintOn proposes what needs no more renders to be found.
func constraintOn(c *specgen.Choice, fault *fault) remedy {
	f := c.Field
	text, isText := c.Value.(string)
	switch {
	case isEmpty(c) && f.IsMap():
		return narrowing(f, "struct.MinFields(1)")
	case isEmpty(c):
		return narrowing(f, "list.MinItems(1)")
	case c.Kind == specgen.Absent && f.Default == nil:
		return remedy{text: fmt.Sprintf("make %s required or give it a default, or guard its use with `if … != _|_`", f), closes: true}
	case c.Kind == specgen.Null:
		return narrowing(f, "!=null")
	case c.Kind == specgen.Repeated && c.Shared != nil:
		return narrowing(f, fmt.Sprintf("@cuegate(listMapKey=%s)", c.Shared.Name))
	case c.Kind == specgen.Repeated:
		return narrowing(f, "list.UniqueItems()")
	case c.Kind == specgen.Literal && f.Schema.Type != "boolean" && c.Value != nil:
		return remedy{text: fmt.Sprintf("handle %s in the transform, or take it out of %s", compact(c.Value), f)}
	case !isText:
		return remedy{}
	}
	for _, shape := range shapes {
		if strings.Contains(fault.Message, shape.words) {
			return narrowing(f, shape.constraint)
		}
	}
	clashes := strings.Contains(fault.Rule+fault.Message, "duplicate") || strings.Contains(fault.Message, "conflicting values")
	// A fixture's value may be a secret.
	if text == "" || clashes && !c.Known {
		return narrowing(f, "!="+compact(text))
	}
	return narrowing(f, "a pattern that admits only what works")
}
