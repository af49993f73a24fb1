package bundle

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/conform"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

// union is a set of variants, told apart by one field that stands among their own.
// A variant is a struct with json tags; see decode for what else its fields may say.
type union[T any] struct {
	what, tag string
	variants  map[string]func() T
}

// decode returns the variant at a path, and its name. The variant is zero where it has an error.
func (u union[T]) decode(b *Bundle, at fieldpath.Path) (name string, variant T) {
	fields := b.treeAt(at)
	names := sortedKeys(u.variants)
	name, _ = fields[u.tag].(string)
	switch {
	case fields[u.tag] == nil:
		b.problems.add(Invalid, b.Place(at), "a %s is a mapping with a %s, and this has none", u.what, u.tag).
			Remedy = "set " + u.tag + " to one of " + list(names)
	case u.variants[name] == nil:
		b.problems.add(Invalid, b.Place(at.Key(u.tag)), "unknown %s %s %q%s", u.what, u.tag, fmt.Sprint(fields[u.tag]), suggest.DidYouMean(name, names)).
			Remedy = "write one of " + list(names)
	default:
		fields = maps.Clone(fields)
		delete(fields, u.tag)
		if decoded := u.variants[name](); b.decodeValue(at, fields, decoded) {
			variant = decoded
		}
	}
	return name, variant
}

// decode fills target from the value at a path, and reports whether it has no error. A field may be
// tagged is:"required", enum:"a,b" or default:"a"; a ClaimPath is noted for the schema; a checker checks itself.
func (b *Bundle) decode(at fieldpath.Path, target any) bool {
	return b.decodeValue(at, b.value(at), target)
}

func (b *Bundle) decodeValue(at fieldpath.Path, value, target any) bool {
	before := len(b.problems)
	unknown, fatal := conform.DecodeAt(at, value, target)
	if fatal != nil {
		b.problems.add(Invalid, b.Place(fatal.Path), "%s", fatal.Message)
		return false
	}
	for _, fault := range unknown {
		b.problems.add(UnknownField, b.doc.KeyPlace(fault.Path), "%s", fault.Message)
	}
	b.inspect(at, reflect.ValueOf(target))
	return !b.problems[before:].failed()
}

// checker is a part with a rule that tags cannot state.
type checker interface {
	check(b *Bundle, at fieldpath.Path)
}

func (b *Bundle) inspect(at fieldpath.Path, v reflect.Value) {
	if v = reflect.Indirect(v); !v.IsValid() {
		return
	}
	if part, ok := v.Interface().(checker); ok {
		part.check(b, at)
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(v.Type()) {
			if name := field.Tag.Get("json"); name != "" {
				b.inspectField(at, name, field.Tag, v.FieldByIndex(field.Index))
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			b.inspect(at.Index(i), v.Index(i))
		}
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			b.inspect(at.Key(key.String()), v.MapIndex(key))
		}
	}
}

func (b *Bundle) inspectField(parent fieldpath.Path, name string, tag reflect.StructTag, v reflect.Value) {
	at, enum := parent.Key(name), tag.Get("enum")
	switch allowed := strings.Split(enum, ","); {
	case v.IsZero() && tag.Get("is") == "required":
		b.problems.add(Invalid, b.Place(at), "%s has no %s", cmp.Or(parent.String(), "the bundle"), name).Remedy = "set " + at.String()
	case v.IsZero() && tag.Get("default") != "":
		if fields := b.treeAt(parent); fields != nil {
			fields[name] = tag.Get("default") // a stdlib reads the document
		}
	case v.IsZero() || v.Kind() == reflect.Interface:
	case enum != "" && !slices.Contains(allowed, v.String()):
		b.problems.add(Invalid, b.Place(at), "%s is %q, but must be one of %s%s", at, v.String(), list(allowed), suggest.DidYouMean(v.String(), allowed))
	default:
		b.inspect(at, v)
	}
}

// fieldNames returns the keys that a struct, or a pointer to one, is decoded from.
func fieldNames(settings any) (names []string) {
	if settings == nil {
		return nil
	}
	for _, field := range reflect.VisibleFields(reflect.Indirect(reflect.ValueOf(settings)).Type()) {
		if name := field.Tag.Get("json"); name != "" {
			names = append(names, name)
		}
	}
	return names
}
