package openapi

import (
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
)

// probeName is a field that no schema declares.
const probeName = "cuegate probe"

// isOpen reports whether a struct inside a definition admits fields that it does not declare.
func isOpen(a alternative, whole cue.Value) bool {
	if len(a.literals) == 0 {
		return whole.Kind() != cue.StructKind // nothing closes a bare struct.MinFields(1)
	}
	if !slices.ContainsFunc(a.literals, hasEllipsis) {
		return false
	}
	return !disallowed(whole, probeName)[probeName] // another conjunct may close it again
}

// isClosedMap reports whether a closed struct has left a map only the keys that it names.
func isClosedMap(whole cue.Value, schema props, patterns []pattern) bool {
	if len(patterns) == 0 || len(schema.Properties) == 0 {
		return false
	}
	key := whole.Context().Encode(probeName)
	for _, p := range patterns {
		if p.key.Unify(key).Err() != nil {
			return false // the probe says nothing about this pattern
		}
	}
	return disallowed(whole, probeName)[probeName]
}

// closedOutFields returns the optional fields that one of several closed structs declares, and
// another does not know.
func closedOutFields(a alternative, whole cue.Value) map[string]bool {
	if len(a.literals) < 2 || !a.named {
		return nil
	}
	var optional []string
	for fields, err := whole.Fields(cue.Optional(true)); err == nil && fields.Next(); {
		if fields.Selector().ConstraintType() == cue.OptionalConstraint {
			optional = append(optional, fields.Selector().Unquoted())
		}
	}
	return disallowed(whole, optional...)
}

// disallowed returns those of the fields that a struct cannot have. It tries them, since
// Value.Allows overlooks conjuncts that are closed.
func disallowed(whole cue.Value, names ...string) map[string]bool {
	if len(names) == 0 {
		return nil
	}
	probe := ast.NewStruct()
	for _, name := range names {
		probe.Elts = append(probe.Elts, &ast.Field{Label: ast.NewString(name), Value: ast.NewIdent("_")})
	}
	tried := whole.Unify(whole.Context().BuildExpr(probe))
	found := map[string]bool{}
	for _, name := range names {
		found[name] = isNotAllowed(tried.LookupPath(cue.MakePath(cue.Str(name))).Err())
	}
	return found
}

// isNotAllowed reads CUE's message, since its errors have no codes.
func isNotAllowed(err error) bool {
	return err != nil && strings.Contains(err.Error(), "field not allowed")
}
