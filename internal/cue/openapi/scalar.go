package openapi

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"

	"cuelang.org/go/cue"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

func scalarType(kind cue.Kind) string {
	switch kind {
	case cue.StringKind:
		return typeString
	case cue.BoolKind:
		return typeBoolean
	case cue.IntKind:
		return typeInteger
	case cue.FloatKind, cue.NumberKind:
		return typeNumber
	}
	return ""
}

func kindsOf(typ string) cue.Kind {
	return map[string]cue.Kind{
		typeString: cue.StringKind, typeBoolean: cue.BoolKind, typeInteger: cue.IntKind,
		typeNumber: cue.NumberKind, typeObject: cue.StructKind, typeArray: cue.ListKind,
	}[typ]
}

func (t *translator) scalar(s site, alternatives []alternative, typ string) props {
	schema, dropped := t.scalarCondition(alternatives, typ)
	t.dropAll(s, dropped)
	if typ == typeNumber && t.refusesWholeNumbers(alternatives) {
		t.drift(s, s.at, s.path+" is a float, but a whole number such as 1 or 1.0 reaches CUE as an int: the API server accepts it and the render rejects it",
			"write number in place of float, and whole numbers without a decimal point")
	}
	schema.Type = typ
	return schema
}

// scalarCondition returns the condition for a value of the type to match one of the
// alternatives, and the terms that it leaves out.
func (t *translator) scalarCondition(alternatives []alternative, typ string) (condition props, dropped []term) {
	var constants []cue.Value
	var branches []props
	for _, a := range alternatives {
		if a.kinds&kindsOf(typ) == 0 {
			continue
		}
		if a.constant.Exists() {
			constants = append(constants, a.constant)
			continue
		}
		branch, left := t.terms(a.terms, props{Type: typ})
		if typ == typeNumber && a.kinds&cue.FloatKind == 0 && !t.covers(alternatives, cue.FloatKind, branch) {
			narrow(&branch, props{MultipleOf: new(1.0)})
		}
		if !slices.ContainsFunc(branches, func(other props) bool { return reflect.DeepEqual(other, branch) }) {
			branches = append(branches, branch)
		}
		dropped = append(dropped, left...)
	}
	if constants != nil {
		branches = slices.Insert(branches, 0, oneOfConstants(constants, typ))
	}
	return anyOf(branches...), dropped
}

// terms returns the condition that the terms put on a value of the schema base.
func (t *translator) terms(terms []term, base props) (condition props, dropped []term) {
	for _, c := range terms {
		if one, ok := t.term(c, base); ok {
			narrow(&condition, one)
		} else {
			dropped = append(dropped, c)
		}
	}
	return condition, dropped
}

func (t *translator) term(c term, base props) (props, bool) {
	switch {
	case c.name == "matchN":
		return t.matchN(c, base)
	case c.name == "matchIf":
		return t.matchIf(c, base)
	case c.op == cue.EqualOp || c.op == cue.NotEqualOp:
		return equality(c, base.Type)
	}
	switch base.Type {
	case typeString:
		return textTerm(c)
	case typeInteger, typeNumber:
		return numberTerm(c, base.Type)
	case typeArray:
		return t.listTerm(c, base)
	case typeObject:
		n, ok := c.count()
		switch c.name {
		case "struct.MinFields":
			return props{MinProperties: n}, ok
		case "struct.MaxFields":
			return props{MaxProperties: n}, ok
		}
	}
	return props{}, false
}

// argument returns the only argument of a term, with its default taken, or else _.
func (c term) argument() cue.Value {
	if len(c.args) != 1 {
		return c.value.Context().CompileString("_")
	}
	v, _ := c.args[0].Default()
	return v
}

func (c term) count() (*int64, bool) {
	n, err := c.argument().Int64()
	return &n, err == nil && n >= 0
}

func equality(c term, typ string) (props, bool) {
	v := c.argument()
	if v.Kind()&scalarKinds == 0 {
		return props{}, false
	}
	equal := never()
	if v.Kind()&kindsOf(typ) != 0 || (typ == typeInteger && isWhole(v)) {
		equal = oneOfConstants([]cue.Value{v}, typ)
	}
	if c.op == cue.EqualOp {
		return equal, true
	}
	if text, err := v.String(); err == nil && text == "" {
		return props{MinLength: new(int64(1))}, true
	}
	return not(equal), true
}

func oneOfConstants(constants []cue.Value, typ string) props {
	var s props
	var exactly []props
	for _, v := range constants {
		s.Enum = append(s.Enum, encode(v))
		if f, err := v.Float64(); err == nil {
			exactly = append(exactly, props{Minimum: &f, Maximum: &f})
		}
	}
	s.Enum = distinct(s.Enum)
	if typ == typeBoolean && len(s.Enum) == 2 {
		return props{}
	}
	if typ == typeNumber && slices.ContainsFunc(constants, isWhole) {
		s.AnyOf = exactly // the API server truncates 1.5 before it compares it with the 1 of an enum
	}
	return s
}

// encode returns a concrete value as the API server would store it: 1.0 is 1.
func encode(v cue.Value) extv1.JSON {
	data, _ := v.MarshalJSON() // callers have checked that it is concrete
	var value any
	if kjson.Unmarshal(data, &value) == nil {
		data, _ = json.Marshal(value)
	}
	return extv1.JSON{Raw: data}
}

func isWhole(v cue.Value) bool {
	f, err := v.Float64()
	return err == nil && f == math.Trunc(f)
}
