package openapi

import (
	"encoding/json"
	"fmt"
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

func (t *translator) object(s site, a alternative) props {
	whole := a.whole()
	schema := props{Type: typeObject, Properties: map[string]props{}}
	s.places.Fields = map[string]*Places{}
	branches := t.branches(s, a, whole)
	t.assertions(s, a)

	closedOut := closedOutFields(a, whole)
	var patterns []pattern
	fields, err := whole.Fields(cue.Optional(true), cue.Patterns(true))
	if err != nil && len(a.literals) > 0 {
		t.report(Inexpressible, s, s.at, fmt.Sprintf("%s does not evaluate: %v", s.path, err), "remove the conflict in its declaration")
	}
	for err == nil && fields.Next() {
		selector := fields.Selector()
		if selector.ConstraintType() == cue.PatternConstraint {
			patterns = append(patterns, pattern{key: selector.Pattern(), value: fields.Value()})
			continue
		}
		if !closedOut[selector.Unquoted()] && !branches.declaresAlone(selector.Unquoted(), a.literals) {
			t.field(s, &schema, selector, fields.Value(), branches)
		}
	}
	branches.addTo(&schema, s.places)

	if isOpen(a, whole) || branches.unknown {
		schema.XPreserveUnknownFields = new(true)
	}
	if !isClosedMap(whole, schema, patterns) {
		t.patterns(s, &schema, patterns)
	}
	if schema.XPreserveUnknownFields != nil {
		t.declareMatched(s, &schema, a.terms)
	}
	condition, dropped := t.terms(a.terms, schema)
	t.dropAll(s, dropped)
	narrow(&schema, condition)
	slices.Sort(schema.Required)
	if len(schema.Properties) == 0 {
		schema.Properties = nil
	}
	return schema
}

// field adds one field to the schema of its struct.
func (t *translator) field(s site, parent *props, selector cue.Selector, v cue.Value, branches branches) {
	name := selector.Unquoted()
	at := s.field(name)
	n := t.value(at, v)
	at.at = at.places.At
	presence := selector.ConstraintType()
	_, conditional := branches.fields[name]
	if n.onlyConditional {
		return
	}
	if conditional || n.partlyConditional {
		presence = declaredPresence(n.declarations)
	}
	if n.impossible {
		if presence != cue.OptionalConstraint {
			t.report(Inexpressible, at, at.at, "no value satisfies "+at.path, "loosen one of its constraints")
		}
		return
	}

	required := presence == cue.RequiredConstraint
	if presence == 0 {
		value, omissible := n.whenOmitted(v)
		required = !omissible && !branches.gives[name]
		at.places.given = !required
		if !conditional && !n.partlyConditional {
			n.schema.Default = value
			t.checkFloatDefault(at, v, n.schema)
		}
	}
	if n.hasDefault && !n.dependent {
		admitPartsOfDefault(&n.schema, v)
	}
	if required {
		parent.Required = append(parent.Required, name)
	}
	if n.immutable {
		t.immutable(s, at, parent, &n.schema, name, required || n.schema.Default != nil)
	}
	parent.Properties[name], s.places.Fields[name] = n.schema, at.places
}

// declaredPresence returns the strongest of the markers, ? or ! or none, on the declarations.
func declaredPresence(declarations []*ast.Field) cue.SelectorType {
	presence := cue.OptionalConstraint
	for _, field := range declarations {
		if field.Constraint == token.NOT {
			presence = cue.RequiredConstraint
		} else if field.Constraint != token.OPTION && labelOf(field) != "" {
			return 0
		}
	}
	return presence
}

// whenOmitted reports whether CUE can do without a regular field, and returns the default for
// the API server to store. There is none for null, a computed value or a fraction of a quantity: the render fills those in.
func (n node) whenOmitted(v cue.Value) (value *extv1.JSON, omissible bool) {
	s := n.schema
	// CUE shows *{a: 1} | {...} as the open struct alone, yet keeps its default.
	preferred, marked := v.Default()
	marked = marked || n.hasDefault
	switch {
	case n.computed:
		return nil, true
	case n.structure && (!marked || !isConcrete(preferred)):
		constrained := s.MinProperties != nil || s.MaxProperties != nil || s.AllOf != nil || s.AnyOf != nil || s.OneOf != nil || s.Not != nil
		if len(s.Required) > 0 || (constrained && !isConcrete(v)) {
			return nil, false
		}
		if !constrained && s.XValidations == nil {
			return &extv1.JSON{Raw: []byte("{}")}, true
		}
		// The API server validates a default as it stands, before the defaults inside it apply.
		data, _ := json.Marshal(fieldDefaults(s)) // raw JSON in maps always encodes
		return &extv1.JSON{Raw: data}, true
	}
	v, _ = v.Default()
	if !isConcrete(v) {
		return nil, false
	}
	isFraction := s.XIntOrString && v.Kind() == cue.FloatKind && !isWhole(v)
	if v.IsNull() || isFraction || (n.dependent && v.Kind() == cue.StructKind) {
		return nil, true
	}
	return new(encode(v)), true
}

func fieldDefaults(s props) map[string]any {
	fields := map[string]any{}
	for name, field := range s.Properties {
		if field.Default != nil && string(field.Default.Raw) == "{}" {
			fields[name] = fieldDefaults(field)
		} else if field.Default != nil {
			fields[name] = json.RawMessage(field.Default.Raw)
		}
	}
	return fields
}

// assertions reports hidden fields that can fail on the input, such as _ok: true & (min <= max).
func (t *translator) assertions(s site, a alternative) {
	for _, decl := range declarations(a.literals) {
		field, ok := decl.(*ast.Field)
		if !ok || !isHelperField(field) {
			continue
		}
		t.misplaced(s, field)
		reads := t.scope.reads(field.Value)
		if reads != "" && (len(fieldsNamed(a.literals, labelOf(field))) > 1 || t.asserts(field.Value)) {
			t.acrossFields(s, t.place(field), reads, fmt.Sprintf("the assertion %s on %s is hidden from the XRD, %s", labelOf(field), reads, admitsMore))
		}
	}
}

// asserts reports whether a helper unifies a value that it reads with something, or may be an error.
func (t *translator) asserts(value ast.Expr) (found bool) {
	ast.Walk(value, func(n ast.Node) bool {
		switch x := n.(type) {
		case *ast.BinaryExpr:
			for _, side := range []ast.Node{expression(x.X), expression(x.Y)} {
				found = found || (x.Op == token.AND && !isConstraint(side) && t.scope.operand(side) != "")
			}
			return x.Op != token.EQL && x.Op != token.NEQ // x != _|_ is a test, not an error
		case *ast.BottomLit:
			found = true
		case *ast.CallExpr:
			name, ok := x.Fun.(*ast.Ident)
			found = found || (ok && name.Name == "error")
		case *ast.Field:
			// Two items with one computed key conflict: the usual way to demand unique names.
			found = found || (labelOf(x) == "" && hasIndexedLoop(value))
		}
		return !found
	}, nil)
	return found
}

// hasIndexedLoop reports whether value holds a loop that names its index, which differs for every item.
func hasIndexedLoop(value ast.Expr) (found bool) {
	ast.Walk(value, func(n ast.Node) bool {
		clause, ok := n.(*ast.ForClause)
		found = found || (ok && clause.Key != nil && clause.Key.Name != "_")
		return !found
	}, nil)
	return found
}
