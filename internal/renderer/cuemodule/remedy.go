package cuemodule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"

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
}

// Word says how to write a remedy in CUE.
func (m *Module) Word(r renderer.Remedy) string {
	if constraint(r) != "" {
		return narrowing(r)
	}
	switch r.Kind {
	case renderer.Narrow:
		return fmt.Sprintf("narrow %s to %s, or handle such a value in the transform", subject(r), r.Value)
	case renderer.HandleAbsent:
		return fmt.Sprintf("give %s a default, or handle its absence in the transform with `if … != _|_`", r.Field)
	case renderer.HandleSuch:
		return fmt.Sprintf("handle such a value of %s in the transform, or reject it there with error()", r.Field)
	case renderer.Require:
		return fmt.Sprintf("make %s required or give it a default, or guard its use with `if … != _|_`", r.Field)
	case renderer.HandleValue:
		return fmt.Sprintf("handle %s in the transform, or take it out of %s", r.Value, r.Field)
	case renderer.Rule:
		around := strings.Replace(r.Field, "spec", "#Spec", 1)
		return fmt.Sprintf("handle the combination in the transform, or reject it with @cuegate(rule=%q) in %s", r.Value, around)
	case renderer.MaxNameLength:
		// cuefn's own definition of #API is closed, and has no such field.
		if !m.mayLimitNames() {
			return fmt.Sprintf("shorten the name in the transform, or reject names of more than %s characters there with error()", r.Value)
		}
		return fmt.Sprintf("set maxNameLength: %s in #API, or shorten the name in the transform", r.Value)
	case renderer.DeriveName:
		return "derive a name that suits the field: replace dots, and start with a letter; or reject such a name with error()"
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

// constraint returns the CUE for a remedy that narrows a field, or "".
func constraint(r renderer.Remedy) string {
	switch r.Kind {
	case renderer.Pattern:
		return "=~" + strconv.Quote(r.Value)
	case renderer.Bound:
		return r.Operator + r.Value
	}
	return strings.Replace(constraints[r.Kind], "%s", r.Value, 1)
}

func narrowing(r renderer.Remedy) string {
	all := constraint(r)
	for _, also := range r.Also {
		all += " & " + constraint(also)
	}
	return fmt.Sprintf("narrow %s with %s, or handle such a value in the transform", subject(r), all)
}

func subject(r renderer.Remedy) string {
	if r.OfKeys {
		return "the keys of " + r.Field
	}
	return r.Field
}

// mayLimitNames reports whether maxNameLength can be written into #API: no imported definition that it is made from forbids that.
func (m *Module) mayLimitNames() bool {
	operator, parts := m.CUE.Value().LookupPath(cue.ParsePath("#API")).Expr()
	if operator != cue.AndOp {
		return true
	}
	return !slices.ContainsFunc(parts, func(part cue.Value) bool {
		_, reference := part.ReferencePath()
		return len(reference.Selectors()) > 0 && !part.Allows(cue.Str("maxNameLength"))
	})
}
