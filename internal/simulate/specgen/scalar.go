package specgen

import (
	"reflect"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/jsontext"
)

// fewValues is the size up to which every value of a field is paired with other fields'.
const fewValues = 12

func (s *Space) addScalars(f *Field) {
	// A field that must be there starts from a value that is known to work.
	if len(f.Choices) == 0 && len(f.known) > 0 {
		f.add(*f.Exact(f.known[0]), extreme)
	}
	for _, a := range alternatives(f.Schema) {
		switch {
		case len(a.enum) > 0:
			s.addEnum(f, a.enum)
		case a.typ == "boolean":
			f.add(Choice{Kind: Literal, Value: false}, toggle)
			f.add(Choice{Kind: Literal, Value: true}, toggle)
		case a.typ == "integer" || a.typ == "number":
			s.addNumbers(f, a)
		case a.typ == "string":
			s.addTexts(f, a)
		default:
			f.addKnown()
			for _, value := range []any{Object{}, []any{}, Object{words[0]: words[1]}, []any{words[0]}, words[0], int64(1), Object{words[0]: Object{words[1]: int64(1)}}} {
				role := hostile
				if f.values() == 0 {
					role = extreme
				}
				f.add(Choice{Kind: Opaque, Value: value, Free: size(value) > 0 || f.Schema.Type == ""}, role)
			}
		}
	}
	if len(f.Choices) == 0 {
		// No value was found. The API server refuses what leaves the field out, and the caller says so.
		f.Choices = append(f.Choices, &Choice{Kind: Absent})
	}
}

// add keeps a value that is new and that the schema admits. Of two roles it keeps the more thorough.
func (f *Field) add(c Choice, role role) {
	if f.Default != nil && reflect.DeepEqual(f.Default, c.Value) && len(f.Choices) > 0 && f.Choices[0].Kind == Absent {
		return
	}
	if same := f.find(c.Value); same != nil {
		same.Free = same.Free && c.Free
		if same.role < hostile {
			same.role = min(same.role, role)
		}
	} else if f.valid(c.Value) {
		c.role = role
		f.Choices = append(f.Choices, &c)
	}
}

func (f *Field) find(value any) *Choice {
	for _, c := range f.Choices {
		if c.Value != nil && reflect.DeepEqual(c.Value, value) {
			return c
		}
	}
	return nil
}

// addKnown adds two of the seeds' values. The first may be the only one that makes sense to the module.
func (f *Field) addKnown() {
	before := len(f.Choices)
	for _, value := range f.known {
		if len(f.Choices) < before+2 {
			f.add(*f.Exact(value), f.firstOr(extra))
		}
	}
}

// firstOr returns the role for a field's first value, or else the given one.
func (f *Field) firstOr(later role) role {
	switch {
	case f.values() > 0 || f.Default != nil:
		return later
	case len(f.Choices) > 0:
		return toggle
	}
	return extreme
}

func (f *Field) values() (n int) {
	for _, c := range f.Choices {
		if c.Value != nil {
			n++
		}
	}
	return n
}

// Exact returns the choice of a value, be it one of the field's Choices or not.
func (f *Field) Exact(value any) *Choice {
	if c := f.find(value); c != nil {
		return c
	}
	c := &Choice{Field: f, Kind: Opaque, Value: value, Free: true, role: extra}
	c.Known = slices.ContainsFunc(f.known, func(known any) bool { return reflect.DeepEqual(known, value) })
	text, isText := value.(string)
	n, isNumber := Float(value)
	for _, a := range alternatives(f.Schema) {
		listed := slices.ContainsFunc(a.enum, func(member extv1.JSON) bool { return reflect.DeepEqual(jsontext.Value(member.Raw), value) })
		switch {
		case listed || a.typ == "boolean":
			c.Kind, c.Free = Literal, false
			return c
		case len(a.enum) > 0:
		case isText && a.typ == "string":
			c.Kind, c.Free = Text, c.Free && !a.describes(text)
		case isNumber && a.typ != "string":
			c.Kind, c.Free = Number, c.Free && !a.offers(n)
		}
	}
	return c
}
