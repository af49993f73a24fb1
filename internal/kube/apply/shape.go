package apply

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

// shape places what the field manager refuses. The manager stops at the first unknown field of a
// struct, quotes values and gives no usable path, so the object is compared with its schema again.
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

// report adds a problem with the value in hand.
func (s *shape) report(p Problem) {
	p.Path = slices.Clone(s.at)
	s.problems = append(s.problems, p)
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
	want, wording := expected(atom)
	s.report(Problem{Class: WrongType, Want: want, Got: TypeOf(value), Message: "must be " + wording + ", not " + TypeName(value)})
}

var scalarNames = map[schema.Scalar]string{
	schema.String:  "a string",
	schema.Numeric: "a number",
	schema.Boolean: "a boolean",
	schema.Untyped: "a string or a number",
}

var scalarTypes = map[schema.Scalar]Type{schema.String: String, schema.Numeric: Number, schema.Boolean: Boolean}

func expected(atom schema.Atom) (want Type, wording string) {
	switch {
	case atom.Map != nil:
		return Map, "an object"
	case atom.Scalar != nil:
		return scalarTypes[*atom.Scalar], scalarNames[*atom.Scalar]
	}
	return Array, "a list"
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
			s.report(s.unknown(of, key))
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
		s.report(Problem{Class: UnknownField, Message: message})
	}
	return message != ""
}

// unknown says which field an unknown one stands for: a near spelling, or the same name one level away.
func (s *shape) unknown(of *schema.Map, key string) Problem {
	names := make([]string, len(of.Fields))
	for i, field := range of.Fields {
		names[i] = field.Name
	}
	slices.Sort(names)
	p := Problem{Class: UnknownField, Message: "unknown field", Meant: suggest.Closest(key, names)}
	if p.Meant != "" {
		p.Message += fmt.Sprintf("; did you mean %q?", p.Meant)
	} else if path := s.oneLevelAway(of, names, key); path != nil {
		p.Message += fmt.Sprintf("; did you mean %s?", path)
	}
	return p
}

func (s *shape) oneLevelAway(of *schema.Map, names []string, key string) fieldpath.Path {
	holder := s.at[:len(s.at)-1]
	if n := len(s.parents); n >= 2 {
		if _, ok := s.parents[n-2].FindField(key); ok {
			for holder[len(holder)-1].IsIndex {
				holder = holder[:len(holder)-1]
			}
			return holder[:len(holder)-1].Key(key)
		}
	}
	for _, name := range names {
		field, _ := of.FindField(name)
		atom, _ := s.schema.Resolve(field.Type)
		if atom.Map == nil || name == "status" {
			continue
		}
		if _, ok := atom.Map.FindField(key); ok {
			return holder.Key(name, key)
		}
	}
	return nil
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
		s.report(Problem{Class: WrongType, Got: Null, Message: "must not be null"})
		return
	}
	var key string
	var within fieldpath.Path
	if fields, isMap := item.(map[string]any); isMap && len(of.Keys) > 0 {
		key, within = s.key(of, fields)
		if key == "" {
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
			value = normalize(field.Default)
			ok = field.Default != nil
		}
		if text, isText := value.(string); isText {
			parts = append(parts, fmt.Sprintf("%s %q", name, text))
		} else if ok {
			parts = append(parts, fmt.Sprint(name, " ", value))
		}
	}
	return strings.Join(parts, ", "), written
}
