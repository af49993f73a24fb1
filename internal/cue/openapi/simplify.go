package openapi

import (
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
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

func coveredByAnother(all []alternative, i int) bool {
	v := all[i].whole()
	if !all[i].isData() {
		return false
	}
	for j, other := range all {
		if j == i || other.kinds&all[i].kinds == 0 {
			continue
		}
		// Closing the other alternative shows whether it knows all of the default's fields.
		closed := v.Context().CompileString("#other: _").FillPath(cue.MakePath(cue.Def("#other")), other.whole()).LookupPath(cue.MakePath(cue.Def("#other")))
		if data, err := v.MarshalJSON(); err == nil && isConcrete(closed.Unify(v.Context().CompileBytes(data))) {
			return true
		}
	}
	return false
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
	if list, ok := expression(dereference(v).Source()).(*ast.ListLit); ok && hasEllipsis(list) {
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
