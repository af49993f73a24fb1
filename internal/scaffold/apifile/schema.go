package apifile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/scaffold/cuetext"
)

// writer writes schemas as CUE types, as far as CUE has words for them.
type writer struct {
	xrd *xrd.Definition
	// definitions are those of the elements that need one, and names holds their names.
	definitions, names []string
}

func (w *writer) definition(name string, at fieldpath.Path, s props) string {
	return cuetext.Comment(s.Description) + name + ": " + w.typeOf(at, s) + attributes(s)
}

func (w *writer) field(at fieldpath.Path, s props, required bool) string {
	marker := "?"
	if required {
		marker = "!"
	}
	var value string
	if s.Default == nil {
		value = w.typeOf(at, s)
	} else {
		marker = ""
		value = w.withDefault(at, s)
	}
	return cuetext.Comment(s.Description) + cuetext.Label(at[len(at)-1].Key) + marker + ": " + value + attributes(s)
}

func (w *writer) withDefault(at fieldpath.Path, s props) string {
	fields, isStruct := xrd.Meaning(s)["default"].(map[string]any)
	if isStruct && len(fields) == 0 && s.Type == "object" && !s.Nullable {
		return w.typeOf(at, s) // a struct that demands nothing is its own default
	}
	preferred := cuetext.Data(jsontext.Value(s.Default.Raw))
	if len(choices(s)) == 0 {
		return "*" + preferred + " | " + w.typeOf(at, s)
	}
	marked := choices(s)
	for i, choice := range marked {
		if choice == preferred && (len(marked) > 1 || s.Nullable) {
			marked[i] = "*" + choice
		}
	}
	return orNull(s, strings.Join(marked, " | "))
}

func orNull(s props, text string) string {
	if s.Nullable {
		return text + " | null"
	}
	return text
}

func isAny(s props) bool { return s.Type == "" && !s.XIntOrString }

var scalarTypes = map[string]string{"string": "string", "integer": "int", "number": "number", "boolean": "bool"}

func (w *writer) typeOf(at fieldpath.Path, s props) string {
	switch {
	case isAny(s) && s.Nullable:
		return "_"
	case isAny(s):
		return "!=null"
	case s.XIntOrString && len(s.Enum) == 0:
		return orNull(s, constrained("int", numberTerms(s))+" | "+constrained("string", textTerms(s)))
	}
	base := scalarTypes[s.Type]
	switch {
	case len(choices(s)) > 0:
		base = strings.Join(choices(s), " | ")
	case s.Type == "integer" && s.Format == "int32":
		base = "int32"
	case s.Type == "array":
		base = "[..." + grouped(w.element(at, s)) + "]"
	case s.Type == "object":
		base = w.object(at, s)
	}
	more := slices.Concat(terms(s), matches(withoutTypeChoice(s)))
	if s.XListType != nil && *s.XListType == "set" {
		more = append(more, "list.UniqueItems()")
	}
	if len(more) > 0 && len(choices(s)) > 1 {
		base = "(" + base + ")"
	}
	return orNull(s, constrained(base, more))
}

func constrained(base string, terms []string) string {
	return strings.Join(append([]string{base}, terms...), " & ")
}

func grouped(text string) string {
	if !strings.Contains(text, " ") || strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") {
		return text
	}
	return "(" + text + ")"
}

// choices returns the values of a scalar's enum that it can have, but for null.
func choices(s props) []string {
	if s.Type == "object" || s.Type == "array" {
		return nil
	}
	var values []string
	for _, choice := range s.Enum {
		if value := jsontext.Value(choice.Raw); mayHave(s, value) {
			values = append(values, cuetext.Data(value))
		}
	}
	return values
}

// mayHave reports whether a scalar is of a schema's type. One in an enum often is not: YAML reads OFF and N as false.
func mayHave(s props, value any) bool {
	switch value.(type) {
	case string:
		return s.Type == "string" || s.Type == ""
	case bool:
		return s.Type == "boolean" || s.Type == ""
	case int64:
		return s.Type == "integer" || s.Type == "number" || s.Type == ""
	case float64:
		return s.Type == "number" || s.Type == ""
	}
	return false
}

// element returns the type of a list's items or a map's values. Only a definition can give it a description or attributes.
func (w *writer) element(at fieldpath.Path, parent props) string {
	s := xrd.ElementOf(&parent)
	if s == nil {
		return "_"
	}
	if s.Description == "" && attributes(*s) == "" {
		return w.typeOf(at.Index(0), *s)
	}
	name := w.newName(at)
	text := w.definition(name, at.Index(0), *s)
	w.definitions = append(w.definitions, text)
	return name
}

// newName returns a name for the elements at a path, such as #PortsItem.
func (w *writer) newName(at fieldpath.Path) string {
	var key string
	for _, step := range at {
		key = cmp.Or(step.Key, key)
	}
	stem := "#"
	for _, word := range strings.FieldsFunc(key, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) }) {
		stem += strings.ToUpper(word[:1]) + word[1:]
	}
	name := stem + "Item"
	for n := 2; slices.Contains(w.names, name); n++ {
		name = fmt.Sprint(stem, "Item", n)
	}
	w.names = append(w.names, name)
	return name
}

func (w *writer) object(at fieldpath.Path, s props) string {
	var lines []string
	for _, name := range w.fieldNames(at, s) {
		line := w.field(at.Key(name), s.Properties[name], slices.Contains(s.Required, name))
		if len(lines) > 0 && strings.HasPrefix(line, "//") {
			line = "\n" + line
		}
		lines = append(lines, line)
	}
	values := s.AdditionalProperties
	switch {
	case values != nil && values.Schema != nil && !isAny(*values.Schema):
		lines = append(lines, "[string]: "+w.element(at, s))
	case s.XPreserveUnknownFields != nil || values != nil && (values.Allows || values.Schema != nil):
		lines = append(lines, "...")
	}
	if len(s.Properties) == 0 {
		return "{" + strings.Join(lines, "") + "}"
	}
	return cuetext.Block(lines)
}

// fieldNames keeps the order that the author of an XRD chose.
func (w *writer) fieldNames(at fieldpath.Path, s props) []string {
	names := slices.Sorted(maps.Keys(s.Properties))
	if w.xrd.IsWritten() {
		slices.SortStableFunc(names, func(a, b string) int { return w.xrd.Place(at.Key(a)).Line - w.xrd.Place(at.Key(b)).Line })
	}
	return names
}

// attributes carries what only the API server can enforce.
func attributes(s props) string {
	var all []string
	if s.Type == "string" && s.Format != "" {
		all = append(all, "format="+cuetext.Quote(s.Format))
	}
	if s.XIntOrString {
		all = append(all, "intOrString")
	}
	for _, key := range s.XListMapKeys {
		all = append(all, "listMapKey="+cuetext.Quote(key))
	}
	for _, rule := range s.XValidations {
		all = append(all, ruleArguments(rule))
	}
	var text string
	for _, arguments := range all {
		text += " @cuegate(" + arguments + ")"
	}
	return text
}

func ruleArguments(rule extv1.ValidationRule) string {
	arguments := []string{"rule=" + cuetext.Quote(rule.Rule)}
	add := func(name, value string) {
		if value != "" {
			arguments = append(arguments, name+"="+cuetext.Quote(value))
		}
	}
	add("message", rule.Message)
	add("messageExpression", rule.MessageExpression)
	add("fieldPath", rule.FieldPath)
	if rule.Reason != nil {
		add("reason", string(*rule.Reason))
	}
	if rule.OptionalOldSelf != nil && *rule.OptionalOldSelf {
		arguments = append(arguments, "optionalOldSelf")
	}
	return strings.Join(arguments, ", ")
}
