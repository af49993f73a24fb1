package apply

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

// shape holds an object against the schema that the field manager merges by. The field manager
// makes the same test, but stops at the first unknown field of a struct, quotes values and
// gives no usable path.
type shape struct {
	schema *schema.Schema
	newer  func(typeName, field string) string
	// at is a stack: a problem gets a copy.
	at       fieldpath.Path
	parents  []*schema.Map
	problems []Problem
}

// Shape lists the unknown fields, wrong types and repeated list keys of a normalized object.
func (e *Endpoint) Shape(object Object) []Problem {
	s := shape{schema: e.schema, newer: e.Newer, at: make(fieldpath.Path, 0, 16)}
	s.value(e.root, object)
	return tidy(s.problems)
}

func (s *shape) report(class Class, message string, also ...fieldpath.Path) {
	s.problems = append(s.problems, Problem{Path: slices.Clone(s.at), Also: also, Class: class, Message: message})
}

func (s *shape) value(ref schema.TypeRef, value any) {
	atom, ok := s.schema.Resolve(ref)
	if !ok || value == nil {
		return
	}
	switch v := value.(type) {
	case map[string]any:
		if atom.Map != nil {
			s.fields(ref, atom.Map, v)
			return
		}
	case []any:
		if atom.List != nil {
			s.items(atom.List, v)
			return
		}
	default:
		if atom.Scalar != nil && (*atom.Scalar == schema.Untyped || scalarNames[*atom.Scalar] == TypeName(v)) {
			return
		}
	}
	s.report(WrongType, "must be "+expected(atom)+", not "+TypeName(value))
}

var scalarNames = map[schema.Scalar]string{
	schema.String:  "a string",
	schema.Numeric: "a number",
	schema.Boolean: "a boolean",
	schema.Untyped: "a string or a number",
}

func expected(atom schema.Atom) string {
	switch {
	case atom.Map != nil:
		return "an object"
	case atom.Scalar != nil:
		return scalarNames[*atom.Scalar]
	}
	return "a list"
}

func (s *shape) fields(ref schema.TypeRef, of *schema.Map, fields map[string]any) {
	s.parents = append(s.parents, of)
	for key, value := range fields {
		s.at = append(s.at, fieldpath.Step{Key: key})
		field, declared := of.FindField(key)
		switch {
		case declared && s.tooNew(ref, key):
		case declared:
			s.value(field.Type, value)
		case of.ElementType != schema.TypeRef{}:
			s.value(of.ElementType, value)
		default:
			s.report(UnknownField, "unknown field"+s.hint(of, key))
		}
		s.at = s.at[:len(s.at)-1]
	}
	s.parents = s.parents[:len(s.parents)-1]
}

func (s *shape) tooNew(ref schema.TypeRef, key string) bool {
	if s.newer == nil || ref.NamedType == nil {
		return false
	}
	message := s.newer(*ref.NamedType, key)
	if message != "" {
		s.report(UnknownField, message)
	}
	return message != ""
}

// hint names the field that an unknown one stands for: a near spelling, or the same name one
// level away.
func (s *shape) hint(of *schema.Map, key string) string {
	names := make([]string, len(of.Fields))
	for i, field := range of.Fields {
		names[i] = field.Name
	}
	if hint := suggest.DidYouMean(key, names); hint != "" {
		return hint
	}
	if n := len(s.parents); n >= 2 {
		if _, ok := s.parents[n-2].FindField(key); ok {
			up := s.at[:len(s.at)-1]
			for up[len(up)-1].IsIndex {
				up = up[:len(up)-1]
			}
			return "; did you mean " + up[:len(up)-1].Key(key).String() + "?"
		}
	}
	slices.Sort(names)
	for _, name := range names {
		field, _ := of.FindField(name)
		if atom, _ := s.schema.Resolve(field.Type); atom.Map != nil && name != "status" {
			if _, ok := atom.Map.FindField(key); ok {
				return "; did you mean " + s.at[:len(s.at)-1].Key(name, key).String() + "?"
			}
		}
	}
	return ""
}

func (s *shape) items(of *schema.List, items []any) {
	var first map[string]int
	if of.ElementRelationship == schema.Associative {
		first = make(map[string]int, len(items))
	}
	for i, item := range items {
		s.at = append(s.at, fieldpath.Step{Index: i, IsIndex: true})
		if first != nil {
			s.unique(of, item, i, first)
		}
		s.value(of.ElementType, item)
		s.at = s.at[:len(s.at)-1]
	}
}

// unique checks that an item of a set or a keyed list has a key, and one of its own.
func (s *shape) unique(of *schema.List, item any, index int, first map[string]int) {
	if item == nil {
		s.report(WrongType, "must not be null")
		return
	}
	var key string
	var within fieldpath.Path
	if fields, isMap := item.(map[string]any); isMap && len(of.Keys) > 0 {
		if key, within = s.key(of, fields); key == "" {
			s.problems = append(s.problems, Problem{Path: s.at.Key(of.Keys[0]), Class: Missing, Message: "required, as the key of its list"})
			return
		}
	} else if isScalar(item) && len(of.Keys) == 0 {
		key = fmt.Sprintf("%#v", item)
	} else {
		return
	}
	earlier, repeated := first[key]
	if !repeated {
		first[key] = index
		return
	}
	other := s.at[:len(s.at)-1].Index(earlier)
	s.problems = append(s.problems, Problem{
		Path: s.at.Join(within), Also: []fieldpath.Path{other.Join(within)}, Class: DuplicateKey,
		Message: fmt.Sprintf("duplicate entry: %s is also at index %d", key, earlier),
	})
}

// key returns an item's key with its defaults, and the first field of it that is written.
func (s *shape) key(of *schema.List, fields map[string]any) (key string, written fieldpath.Path) {
	atom, _ := s.schema.Resolve(of.ElementType)
	var parts []string
	for _, name := range of.Keys {
		value, ok := fields[name]
		if ok && written == nil {
			written = fieldpath.New(name)
		}
		if !ok && atom.Map != nil {
			field, _ := atom.Map.FindField(name)
			value, ok = normalize(field.Default), field.Default != nil
		}
		if text, isText := value.(string); isText {
			parts = append(parts, fmt.Sprintf("%s %q", name, text))
		} else if ok {
			parts = append(parts, fmt.Sprint(name, " ", value))
		}
	}
	return strings.Join(parts, ", "), written
}
