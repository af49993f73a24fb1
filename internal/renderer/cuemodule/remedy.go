package cuemodule

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cuegate/cuegate/internal/renderer"
)

// constraints has the CUE for each remedy that narrows a field. A %s takes the remedy's value.
var constraints = map[renderer.RemedyKind]string{
	renderer.MaxLength:     "strings.MaxRunes(%s)",
	renderer.MinItems:      "list.MinItems(%s)",
	renderer.MaxItems:      "list.MaxItems(%s)",
	renderer.MinProperties: "struct.MinFields(%s)",
	renderer.MaxProperties: "struct.MaxFields(%s)",
	renderer.UniqueItems:   "list.UniqueItems()",
	renderer.UniqueBy:      "@cuegate(listMapKey=%s)",
	renderer.CIDR:          "net.IPCIDR",
	renderer.IPAddress:     "net.IP",
	renderer.WholeNumber:   "int",
	renderer.Exclude:       "!=%s",
	renderer.Narrow:        "%s",
}

// Word says how to write a remedy in CUE.
func (m *Module) Word(r renderer.Remedy) string {
	if constraint, narrows := constraints[r.Kind]; narrows {
		return narrowing(r, strings.Replace(constraint, "%s", r.Value, 1))
	}
	switch r.Kind {
	case renderer.Pattern:
		return narrowing(r, "=~"+strconv.Quote(r.Value))
	case renderer.Bound:
		return narrowing(r, r.Operator+r.Value)
	case renderer.Require:
		return fmt.Sprintf("make %s required or give it a default, or guard its use with `if … != _|_`", r.Field)
	case renderer.HandleValue:
		return fmt.Sprintf("handle %s in the transform, or take it out of %s", r.Value, r.Field)
	case renderer.Rule:
		around := strings.Replace(r.Field, "spec", "#Spec", 1)
		return fmt.Sprintf("handle the combination in the transform, or refuse it with @cuegate(rule=%q) in %s", r.Value, around)
	case renderer.MaxNameLength:
		return fmt.Sprintf("set maxNameLength: %s in #API, or shorten the name in the transform", r.Value)
	case renderer.DeriveName:
		return "derive a name that suits the field: replace dots, and start with a letter; or refuse such a name with error()"
	case renderer.KeepOnceObserved:
		return fmt.Sprintf("keep rendering it once it exists: add `|| input.observedResources[%q] != _|_` to its guard", r.Value)
	case renderer.Immutable:
		return fmt.Sprintf("mark %s with @cuegate(immutable)", r.Field)
	case renderer.AsText:
		return `give the field a string; "\(x)" turns a number or a boolean into one`
	case renderer.AsWholeNumber:
		return "give the field a whole number; div(x, y) divides to one, and x / y does not"
	case renderer.AsList:
		return "give the field a list, as in [x]"
	}
	return ""
}

func narrowing(r renderer.Remedy, constraint string) string {
	name := r.Field
	if r.OfKeys {
		name = "the keys of " + name
	}
	return fmt.Sprintf("narrow %s with %s, or handle such a value in the transform", name, constraint)
}
