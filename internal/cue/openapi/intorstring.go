package openapi

import (
	"slices"

	"cuelang.org/go/cue"
)

// kubernetesTypes holds the kinds of the types that Kubernetes' own CRDs carry as
// x-kubernetes-int-or-string. They go by name, since `cue get go` declares both as _.
var kubernetesTypes = map[string][]cue.Kind{
	"#Quantity":    {cue.StringKind, cue.NumberKind},
	"#IntOrString": {cue.StringKind, cue.IntKind},
}

// asKubernetesType returns the alternatives of the definition with the name.
func asKubernetesType(name string, found []alternative) []alternative {
	kinds, ok := kubernetesTypes[name]
	if !ok {
		return found
	}
	if len(found) == 1 && found[0].isAny() && found[0].terms == nil {
		found = []alternative{{kinds: kinds[0]}, {kinds: kinds[1]}}
	}
	return asIntOrString(found)
}

// asIntOrString marks the alternatives if they are a choice between strings and numbers.
func asIntOrString(found []alternative) []alternative {
	if !isNumberOrString(found) {
		return found
	}
	found = slices.Clone(found)
	for i := range found {
		found[i].intOrString = true
	}
	return found
}

func isNumberOrString(alternatives []alternative) bool {
	var kinds cue.Kind
	for _, a := range alternatives {
		kinds |= a.kinds
	}
	kinds &^= cue.NullKind | cue.FloatKind
	return kinds == cue.IntKind|cue.StringKind
}

// isIntOrString reports whether a value is a Quantity or an IntOrString, however it was narrowed.
func isIntOrString(alternatives []alternative) bool {
	isMarked := func(a alternative) bool { return a.intOrString }
	return isNumberOrString(alternatives) && slices.ContainsFunc(alternatives, isMarked)
}

// scalarUnion reads matchN(1, [int, string]), which is how an imported schema spells int | string.
// That holds where no two of the schemas share a kind, so that at most one can match.
func (r *reading) scalarUnion(c term, depth int) (union []alternative, ok bool) {
	if r.t.allowsCount(c, 0) || !r.t.allowsCount(c, 1) {
		return nil, false
	}
	var taken cue.Kind
	for _, schema := range matched(c) {
		aside := &reading{t: r.t, steps: r.steps}
		found := aside.read(schema, c.at, depth+1)
		r.steps = aside.steps
		var kinds cue.Kind
		for _, a := range found {
			kinds |= a.kinds
		}
		if aside.overflow || aside.dependencies != nil || kinds&(taken|^scalarKinds) != 0 {
			return nil, false
		}
		taken |= kinds
		union = append(union, found...)
	}
	return union, len(union) > 1
}

// intOrString relies on the keywords for strings leaving numbers alone, and the other way round.
func (t *translator) intOrString(s site, alternatives []alternative) props {
	text, droppedText := t.scalarCondition(alternatives, typeString)
	number, droppedNumber := t.scalarCondition(alternatives, typeInteger)
	t.dropAll(s, slices.Concat(droppedText, droppedNumber))
	plain := func(c props) bool {
		return c.Enum == nil && c.Not == nil && c.AllOf == nil && c.AnyOf == nil && c.OneOf == nil && c.Format == ""
	}
	schema := allOf(text, number)
	if !plain(text) || !plain(number) {
		noNumber, noText := props{Minimum: new(1.0), Maximum: new(0.0)}, props{MinLength: new(int64(1)), MaxLength: new(int64(0))}
		schema = anyOf(allOf(text, noNumber), allOf(number, noText))
	}
	schema.XIntOrString = true
	return schema
}
