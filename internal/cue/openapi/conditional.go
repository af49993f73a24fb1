package openapi

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/cuegate/cuegate/internal/data/source"
)

// branches is what the conditions on the input may add to a struct. The schema cannot say when,
// so it offers every such field as optional.
type branches struct {
	fields map[string]props
	places map[string]*Places
	// gives holds the fields to which some branch gives a value.
	gives map[string]bool
	// unknown is set where a branch adds fields whose names cannot be listed.
	unknown bool
	// guards holds one entry for each field that a condition reads.
	guards []guard
}

// guard stands for all the comprehensions of a struct that read the same field.
type guard struct {
	reads  string
	at     source.Place
	bodies []ast.Node
}

func (b *branches) note(reads string, at source.Place, bodies []ast.Node) {
	i := slices.IndexFunc(b.guards, func(c guard) bool { return c.reads == reads })
	if i < 0 {
		b.guards = append(b.guards, guard{reads: reads, at: at, bodies: bodies})
	} else {
		b.guards[i].bodies = append(b.guards[i].bodies, bodies...)
	}
}

func (t *translator) branches(s site, a alternative, whole cue.Value) branches {
	b := branches{fields: map[string]props{}, places: map[string]*Places{}, gives: map[string]bool{}}
	for _, decl := range declarations(a.literals) {
		switch decl := decl.(type) {
		case *ast.Comprehension:
			t.comprehension(s, decl, whole, &b)
		case *ast.Field:
			if _, plain := decl.Label.(*ast.Ident); plain {
				continue
			}
			if reads := t.scope.reads(decl.Label); reads != "" {
				t.acrossFields(s, t.place(decl), reads, fmt.Sprintf("the name of a field of %s depends on %s; the XRD cannot express that, %s", s.path, reads, admitsMore))
				t.scope.conditional[decl], b.unknown = true, true
			}
		}
	}
	for _, g := range b.guards {
		message := fmt.Sprintf("part of %s%s depends on %s; the XRD cannot express the condition, %s", s.path, fieldList(g.bodies), g.reads, admitsMore)
		t.acrossFields(s, g.at, g.reads, message)
	}
	return b
}

func (t *translator) comprehension(s site, c *ast.Comprehension, whole cue.Value, b *branches) {
	var reads string
	for _, clause := range c.Clauses {
		if reads == "" {
			reads = t.scope.reads(clause)
		}
	}
	bodies := []ast.Node{c.Value}
	if c.Fallback != nil {
		bodies = append(bodies, c.Fallback.Body)
	}
	if reads == "" {
		for _, decl := range declarations(bodies) {
			if inner, ok := decl.(*ast.Comprehension); ok {
				t.comprehension(s, inner, whole, b)
			}
		}
		return
	}
	s.at = t.place(c).Or(s.at)
	b.note(reads, s.at, bodies)
	for _, body := range bodies {
		t.branch(s, body, whole, b)
	}
}

// fieldList names the fields that struct literals declare, in parentheses, if there are any.
func fieldList(literals []ast.Node) string {
	var names []string
	for _, decl := range declarations(literals) {
		if field, ok := decl.(*ast.Field); ok && labelOf(field) != "" && !isHelperField(field) && !slices.Contains(names, labelOf(field)) {
			names = append(names, labelOf(field))
		}
	}
	if names == nil {
		return ""
	}
	return " (" + strings.Join(names, ", ") + ")"
}

// branch translates the body of a comprehension. CUE evaluates it only where the defaults meet
// the condition, so it is compiled again on its own.
func (t *translator) branch(s site, body ast.Node, whole cue.Value, b *branches) {
	ast.Walk(body, func(n ast.Node) bool {
		if field, ok := n.(*ast.Field); ok {
			t.scope.conditional[field] = true
		}
		return true
	}, nil)
	if !slices.ContainsFunc(declarations([]ast.Node{body}), mayAddField) {
		return
	}
	v := t.detach(body, whole)
	if !v.Exists() || !hasFields(v) {
		b.unknown = true
		return
	}

	// The condition has its warning; what the body adds to that is noise.
	t.scope.detached++
	schema, places := t.aside(s, v)
	t.scope.detached--
	b.unknown = b.unknown || schema.XPreserveUnknownFields != nil || schema.AdditionalProperties != nil
	for name, field := range schema.Properties {
		b.gives[name] = b.gives[name] || places.Fields[name].isGiven()
		field.Default = nil
		if other, ok := b.fields[name]; ok {
			field = loosest(other, field)
		}
		b.fields[name], b.places[name] = field, places.Fields[name]
	}
}

func mayAddField(decl ast.Decl) bool {
	switch decl := decl.(type) {
	case *ast.Field:
		return !isHelperField(decl)
	case *ast.EmbedDecl:
		switch decl.Expr.(type) {
		case *ast.BottomLit, *ast.CallExpr:
			return false
		}
	case *ast.LetClause, *ast.Attribute:
		return false
	}
	return true
}

// declaresAlone reports whether only branches declare the field.
func (b branches) declaresAlone(name string, literals []ast.Node) bool {
	_, ok := b.fields[name]
	return ok && len(fieldsNamed(literals, name)) == 0
}

func (b branches) addTo(schema *props, places *Places) {
	for name, field := range b.fields {
		if declared, ok := schema.Properties[name]; ok {
			schema.Properties[name] = withFieldsOf(declared, field, b.places[name])
		} else {
			schema.Properties[name], places.Fields[name] = field, b.places[name]
		}
	}
}

// withFieldsOf returns s with the fields that only extra has, at any depth, as optional ones.
func withFieldsOf(s, extra props, extraPlaces *Places) props {
	if s.Type != typeObject || s.AdditionalProperties != nil || len(extra.Properties) == 0 {
		return s
	}
	fields := map[string]props{}
	maps.Copy(fields, s.Properties)
	for name, field := range extra.Properties {
		if declared, ok := fields[name]; ok {
			places := extraPlaces.field(name)
			if places.isGiven() {
				s.Required = slices.DeleteFunc(slices.Clone(s.Required), func(other string) bool { return other == name })
			}
			field = withFieldsOf(declared, field, places)
		}
		field.Default = nil
		fields[name] = field
	}
	s.Properties = fields
	return s
}
