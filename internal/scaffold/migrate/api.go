package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/cue/definition"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

type props = extv1.JSONSchemaProps

// api writes #API, #Spec and #Status.
func (m *migration) api() ([]byte, error) {
	api, used := m.XRD.API, imports{}
	names := []string{
		"group: " + quote(api.Group), "version: " + quote(api.Version), "kind: " + quote(api.Kind),
		"plural: " + quote(api.Plural), "scope: " + quote(api.Scope),
	}
	if len(api.ShortNames) > 0 {
		names = append(names, "shortNames: "+jsontext.Compact(api.ShortNames))
	}
	m.listDefaults(fieldpath.New("spec"), *m.XRD.Spec)
	status := *m.XRD.Status
	status.XPreserveUnknownFields = nil // Crossplane drops it
	text, err := used.file(fmt.Sprintf("#API: %s\n\n#Spec: %s\n\n#Status: %s\n", block(names), used.constraint(*m.XRD.Spec), used.constraint(status)))
	if err != nil {
		return nil, err
	}
	return text, m.compare(text)
}

// listDefaults names the one way in which a render differs though the XRDs do not.
func (m *migration) listDefaults(at fieldpath.Path, s props) {
	if s.Default != nil {
		if fields, _ := decode(*s.Default).(map[string]any); len(fields) > 0 {
			m.lose("leaving out entries of the default of %s: CUE completes a part of that default, even {}, to the whole", at)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		m.listDefaults(at.Key(name), s.Properties[name])
	}
}

// compare translates the CUE back, and lists each way in which its XRD is not the bundle's.
func (m *migration) compare(text []byte) error {
	derived, problems := definition.FromModule(cuecontext.New().CompileBytes(text, cue.Filename(apiFile)), func(string) bool { return true })
	if derived == nil {
		return fmt.Errorf("the bundle's schema has no form in CUE: %s", problems[slices.IndexFunc(problems, xrd.Problem.IsError)].Message)
	}
	golden, err := xrd.New(m.XRD.API, new(enumsAlone(*m.XRD.Spec)), m.XRD.Status, xrd.Places{}).YAML()
	if err != nil {
		return err
	}
	differences, err := derived.CompareWith("the bundle", yamlfile.Text{Data: golden})
	for _, d := range differences {
		if !d.Wording && d.Path != "status" {
			m.lose("the API differs: %s", d.Message)
		}
	}
	return err
}

// enumsAlone drops the bounds beside each enum, as the translation of CUE does.
func enumsAlone(s props) props {
	if len(s.Enum) > 0 {
		s.Minimum, s.Maximum, s.MinLength, s.MaxLength, s.Pattern = nil, nil, nil, nil, ""
	}
	s.Properties = maps.Clone(s.Properties)
	for name, field := range s.Properties {
		s.Properties[name] = enumsAlone(field)
	}
	return s
}

func (i imports) field(name string, s props, required bool) string {
	value, marker := i.constraint(s), "?"
	switch {
	case s.Default != nil:
		value, marker = i.withDefault(s, value), ""
	case required:
		marker = "!"
	}
	return comment(s.Description) + label(name) + marker + ": " + value + attributes(s)
}

func (i imports) withDefault(s props, value string) string {
	preferred := decode(*s.Default)
	if fields, ok := preferred.(map[string]any); ok && len(fields) == 0 && !s.Nullable {
		return value // a struct that demands nothing is its own default
	}
	if len(s.Enum) > 0 {
		s.Enum = slices.DeleteFunc(slices.Clone(s.Enum), func(e extv1.JSON) bool { return data(decode(e)) == data(preferred) })
		if len(s.Enum) == 0 {
			return value
		}
		value = i.constraint(s)
	}
	return "*" + data(preferred) + " | " + value
}

// constraint returns what a schema says of a value, as far as CUE has words for it. compare finds the rest.
func (i imports) constraint(s props) string {
	var terms []string
	count := func(function string, n *int64) {
		if n != nil {
			terms = append(terms, i.call(function, jsontext.Compact(*n)))
		}
	}
	bound := func(operator string, n *float64, exclusive bool) {
		if n != nil && exclusive {
			terms = append(terms, operator+" "+jsontext.Compact(*n))
		} else if n != nil {
			terms = append(terms, operator+"= "+jsontext.Compact(*n))
		}
	}
	bound(">", s.Minimum, s.ExclusiveMinimum)
	bound("<", s.Maximum, s.ExclusiveMaximum)
	if s.MultipleOf != nil {
		terms = append(terms, i.call("math.MultipleOf", jsontext.Compact(*s.MultipleOf)))
	}
	if s.Pattern != "" {
		terms = append(terms, "=~"+quote(s.Pattern))
	}
	count("strings.MinRunes", s.MinLength)
	count("strings.MaxRunes", s.MaxLength)
	count("list.MinItems", s.MinItems)
	count("list.MaxItems", s.MaxItems)
	count("struct.MinFields", s.MinProperties)
	count("struct.MaxFields", s.MaxProperties)
	if s.XListType != nil && *s.XListType == "set" {
		terms = append(terms, i.call("list.UniqueItems"))
	}

	base := i.base(s)
	if len(terms) > 0 && (len(s.Enum) > 1 || s.XIntOrString) {
		base = "(" + base + ")"
	}
	if s.XIntOrString && s.Pattern != "" && len(terms) == 1 {
		base, terms = "int | "+terms[0], nil
	}
	text := strings.Join(append([]string{base}, terms...), " & ")
	if s.Nullable {
		text += " | null"
	}
	return text
}

func (i imports) base(s props) string {
	switch {
	case len(s.Enum) > 0:
		values := make([]string, len(s.Enum))
		for n, value := range s.Enum {
			values[n] = data(decode(value))
		}
		return strings.Join(values, " | ")
	case s.XIntOrString:
		return "int | string"
	case s.Type == "string" && s.Format == "date-time":
		i["time"] = true
		return "time.Time"
	case s.Type == "integer" && s.Format == "int32":
		return "int32"
	case s.Type == "array" && s.Items != nil && s.Items.Schema != nil:
		return "[..." + i.element(*s.Items.Schema) + "]"
	case s.Type == "object":
		return i.object(s)
	}
	return cmp.Or(map[string]string{"string": "string", "integer": "int", "number": "number", "boolean": "bool"}[s.Type], "_")
}

// element returns the constraint on the items of a list. Only a struct can hold their attributes.
func (i imports) element(s props) string {
	text := i.constraint(s)
	if rules := attributes(s); rules != "" && strings.HasPrefix(text, "{") {
		text = "{\n" + rules + "\n" + strings.TrimPrefix(text[1:], "\n")
	}
	if strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") || !strings.Contains(text, " ") {
		return text
	}
	return "(" + text + ")"
}

func (i imports) object(s props) string {
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		field := i.field(name, s.Properties[name], slices.Contains(s.Required, name))
		if len(fields) > 0 && strings.HasPrefix(field, "//") {
			field = "\n" + field
		}
		fields = append(fields, field)
	}
	if values := s.AdditionalProperties; values != nil && values.Schema != nil {
		fields = append(fields, "[string]: "+i.constraint(*values.Schema)+attributes(*values.Schema))
	} else if s.XPreserveUnknownFields != nil || values != nil && values.Allows {
		fields = append(fields, "...")
	}
	if len(s.Properties) == 0 {
		return "{" + strings.Join(fields, "") + "}"
	}
	return block(fields)
}

// attributes carries what only the API server can enforce.
func attributes(s props) (text string) {
	for _, rule := range s.XValidations {
		arguments := []string{"rule=" + quote(rule.Rule)}
		reason := ""
		if rule.Reason != nil {
			reason = string(*rule.Reason)
		}
		for _, argument := range [][2]string{{"message", rule.Message}, {"messageExpression", rule.MessageExpression}, {"fieldPath", rule.FieldPath}, {"reason", reason}} {
			if argument[1] != "" {
				arguments = append(arguments, argument[0]+"="+quote(argument[1]))
			}
		}
		text += " @cuegate(" + strings.Join(arguments, ", ") + ")"
	}
	for _, key := range s.XListMapKeys {
		text += " @cuegate(listMapKey=" + quote(key) + ")"
	}
	if s.XIntOrString {
		text += " @cuegate(intOrString)"
	}
	return text
}

func decode(raw extv1.JSON) (value any) {
	_ = utiljson.Unmarshal(raw.Raw, &value) // the XRD was made from it; where it is empty, it is null
	return value
}
