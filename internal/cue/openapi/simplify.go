package openapi

import (
	"slices"

	"cuelang.org/go/cue"
)

// simplify drops the alternatives that admit nothing, or nothing that the others do not.
func (t *translator) simplify(all []alternative) []alternative {
	if stated := slices.DeleteFunc(slices.Clone(all), func(a alternative) bool { return a.computed }); len(stated) > 0 {
		all = stated
	}
	var general, kept []alternative
	for _, a := range all {
		if !a.constant.Exists() {
			general = append(general, a)
		}
	}
	for _, a := range all {
		if a.constant.Exists() && a.admits(a.constant) &&
			(a.kinds == cue.NullKind || !slices.ContainsFunc(general, func(b alternative) bool { return b.admits(a.constant) })) {
			kept = append(kept, a)
		}
	}
	// A struct or list that is only there as the default is covered by the general one.
	for i := 0; i < len(general); {
		if general[i].kinds&scalarKinds == 0 && len(general) > 1 && coveredByAnother(general, i) {
			general = slices.Delete(general, i, i+1)
		} else {
			i++
		}
	}
	return append(kept, general...)
}

func (a alternative) admits(scalar cue.Value) bool {
	return a.kinds&scalar.Kind() != 0 && !slices.ContainsFunc(a.terms, func(c term) bool {
		return c.value.Err() == nil && c.value.Unify(scalar).Validate() != nil
	})
}

// isData reports whether a struct or a list admits only one value.
func (a alternative) isData() bool {
	return len(a.terms) == 0 && isData(a.whole())
}

func isData(v cue.Value) bool {
	if op, _ := v.Eval().Expr(); op == cue.OrOp || v.Kind() == cue.BottomKind {
		return false
	}
	if v.Kind()&scalarKinds != 0 {
		return true
	}
	if v.Kind() == cue.ListKind && isOpenList(v) {
		return false
	}
	fields, err := v.Fields(cue.Optional(true), cue.Patterns(true))
	for err == nil && fields.Next() {
		if fields.Selector().ConstraintType() != 0 || !isData(fields.Value()) {
			return false
		}
	}
	return err == nil
}

func isConcrete(v cue.Value) bool { return v.Validate(cue.Concrete(true)) == nil }

func coveredByAnother(all []alternative, i int) bool {
	for j, other := range all {
		if j != i && other.kinds&all[i].kinds != 0 && other.covers(all[i]) {
			return true
		}
	}
	return false
}

// covers reports whether a admits all that b does. Usually b is a default and a the type beside
// it, and both may have been unified with further declarations of the field.
func (a alternative) covers(b alternative) bool {
	extra := b.valuesBeyond(a)
	if len(a.literals) > 0 && len(a.terms) == 0 && len(a.valuesBeyond(b)) == 0 && len(extra) == 0 {
		return true // the same declarations
	}
	if len(a.parts) == 0 || len(b.parts) == 0 {
		return false
	}
	value := b.whole()
	onlyData := len(extra) > 0 && !slices.ContainsFunc(extra, func(v cue.Value) bool { return !isData(v) })
	switch {
	case !isConcrete(value):
		// What both declare still needs input, so only the data can be tried.
		return onlyData && !a.addsData(b) && a.withData(extra...).Validate() == nil
	case !isConcrete(a.withData(value)):
		return false
	case b.isData():
		return true
	case len(a.terms) == 0 && len(a.valuesBeyond(b)) == 0:
		return true // b narrows a
	case onlyData:
		return !a.addsData(b)
	}
	// Subsume overlooks the type of an open list's items.
	return !hasPattern(value) && a.whole().Subsume(value, cue.Schema(), cue.Raw()) == nil
}

// hasPattern reports whether v is, or holds, an open list or a map.
func hasPattern(v cue.Value) bool {
	for fields, err := v.Fields(cue.Patterns(true)); err == nil && fields.Next(); {
		if fields.Selector().ConstraintType() == cue.PatternConstraint || hasPattern(fields.Value()) {
			return true
		}
	}
	return false
}

// valuesBeyond returns the values of the literals that a has and b does not.
func (a alternative) valuesBeyond(b alternative) (values []cue.Value) {
	for i, literal := range a.literals {
		if !slices.Contains(b.literals, literal) {
			values = append(values, a.values[i])
		}
	}
	return values
}

// addsData reports whether a sets fields of its own, which makes it b's rival and not its type.
func (a alternative) addsData(b alternative) bool {
	return slices.ContainsFunc(a.valuesBeyond(b), func(v cue.Value) bool {
		fields, err := v.Fields()
		return err == nil && fields.Next() && isData(v)
	})
}

// withData unifies the alternative with concrete values, as it would be with a user's input.
func (a alternative) withData(values ...cue.Value) cue.Value {
	ctx := a.parts[0].Context()
	// Closing it shows whether it knows all the fields.
	closed := cue.MakePath(cue.Def("#closed"))
	v := ctx.CompileString("#closed: _").FillPath(closed, a.whole()).LookupPath(closed)
	for _, value := range values {
		data, err := value.MarshalJSON()
		if err != nil {
			return ctx.CompileString("_|_")
		}
		v = v.Unify(ctx.CompileBytes(data))
	}
	return v
}

func isOpenList(list cue.Value) bool { return !list.Len().IsConcrete() }
