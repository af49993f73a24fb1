package composition

import (
	"fmt"
	"strings"

	"github.com/cuegate/cuegate/internal/renderer"
)

// keywords has the OpenAPI for each remedy that narrows a field. A %s takes the remedy's value.
var keywords = map[renderer.RemedyKind]string{
	renderer.MaxLength:     "maxLength: %s",
	renderer.MinItems:      "minItems: %s",
	renderer.MaxItems:      "maxItems: %s",
	renderer.MinProperties: "minProperties: %s",
	renderer.MaxProperties: "maxProperties: %s",
	renderer.UniqueItems:   "x-kubernetes-list-type: set",
	renderer.UniqueBy:      "x-kubernetes-list-type: map and x-kubernetes-list-map-keys: [%s]",
	renderer.CIDR:          "format: cidr",
	renderer.IPAddress:     "format: ipv4",
	renderer.WholeNumber:   "type: integer",
	renderer.Exclude:       "not: {enum: [%s]}",
}

var bounds = map[string]string{
	"<=": "maximum: %s", "<": "maximum: %s and exclusiveMaximum: true",
	">=": "minimum: %s", ">": "minimum: %s and exclusiveMinimum: true",
}

// Word says how to write a remedy in an XRD or a Composition.
func (c *Composition) Word(r renderer.Remedy) string {
	if generator := c.around.Generator; generator != nil && generator.Word(r) != "" {
		return generator.Word(r)
	}
	if keyword(r) != "" {
		return narrowing(r)
	}
	switch r.Kind {
	case renderer.HandleAbsent:
		return fmt.Sprintf("give %s a default in the XRD, or handle its absence in the Composition", r.Field)
	case renderer.HandleSuch:
		return fmt.Sprintf("handle such a value of %s in the Composition", r.Field)
	case renderer.Narrow:
		return fmt.Sprintf("narrow %s in the XRD to %s, with enum or pattern, or handle such a value in the Composition", r.Field, r.Value)
	case renderer.Require:
		return fmt.Sprintf("list %s under required in the XRD or give it a default, or handle its absence in the Composition", r.Field)
	case renderer.HandleValue:
		return fmt.Sprintf("handle %s in the Composition, or take it out of the enum of %s", r.Value, r.Field)
	case renderer.Rule:
		return fmt.Sprintf("handle the combination in the Composition, or reject it with x-kubernetes-validations: [{rule: %s}] on %s", quoted(r.Value), r.Field)
	case renderer.MaxNameLength:
		return fmt.Sprintf("set maxLength: %s on metadata.name in the XRD's schema, or shorten the name in the Composition", r.Value)
	case renderer.DeriveName:
		return "derive a name that suits the field: quote it, replace dots, and start with a letter"
	case renderer.KeepOnceObserved:
		return fmt.Sprintf("keep composing it once it exists: write its condition as `or (…) (getComposedResource $ %q)`", r.Value)
	case renderer.Immutable:
		return fmt.Sprintf("set x-kubernetes-validations: [{rule: self == oldSelf}] on %s in the XRD", r.Field)
	case renderer.AsText:
		return "give the field a string: put the value in quotes, pipe it through `quote`, or add a convert transform with toType: string"
	case renderer.AsWholeNumber:
		return "give the field a whole number: take away its quotes, pipe it through `int`, or add a convert transform with toType: int64"
	case renderer.AsList:
		return "give the field a list, as in [x]; a template prints one with `toJson`"
	}
	return ""
}

// quoted returns text as a YAML string in single quotes.
func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// keyword returns the OpenAPI for a remedy that narrows a field, or "".
func keyword(r renderer.Remedy) string {
	switch r.Kind {
	case renderer.Pattern:
		return "pattern: " + quoted(r.Value)
	case renderer.Bound:
		return fmt.Sprintf(bounds[r.Operator], r.Value)
	}
	return strings.Replace(keywords[r.Kind], "%s", r.Value, 1)
}

// keyTest returns the CEL that stands for a keyword, since OpenAPI has none for the keys of a map.
func keyTest(r renderer.Remedy) string {
	switch r.Kind {
	case renderer.MaxLength:
		return "size(k) <= " + r.Value
	case renderer.Pattern:
		return fmt.Sprintf("k.matches(%q)", r.Value)
	case renderer.Exclude:
		return "k != " + r.Value
	}
	return "…"
}

func narrowing(r renderer.Remedy) string {
	if !r.OfKeys {
		return fmt.Sprintf("set %s on %s in the XRD, or handle such a value in the Composition", strings.Join(keywordsOf(r), " and "), r.Field)
	}
	var tests []string
	for _, constraint := range r.Constraints() {
		tests = append(tests, keyTest(constraint))
	}
	rule := "self.all(k, " + strings.Join(tests, " && ") + ")"
	return fmt.Sprintf("narrow the keys of %s with x-kubernetes-validations: [{rule: %s}], or handle such a key in the Composition", r.Field, quoted(rule))
}

// keywordsOf returns the OpenAPI for all of a remedy's constraints. A schema has one `not`, so excluded values share it.
func keywordsOf(r renderer.Remedy) []string {
	var written, excluded []string
	for _, constraint := range r.Constraints() {
		switch {
		case constraint.Kind != renderer.Exclude:
			written = append(written, keyword(constraint))
		case constraint.Value == `""`:
			written = append(written, "minLength: 1")
		default:
			excluded = append(excluded, constraint.Value)
		}
	}
	if len(excluded) > 0 {
		written = append(written, keyword(renderer.Remedy{Kind: renderer.Exclude, Value: strings.Join(excluded, ", ")}))
	}
	return written
}
