package bundle

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"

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
	conform.Inspect(at, target, b.checkPart)
	return !b.problems[before:].failed()
}

// checker is a part with a rule that tags cannot state.
type checker interface {
	check(b *Bundle, at fieldpath.Path)
}

// checkPart enforces a part's tags and its own rule, and reports whether to look inside it.
func (b *Bundle) checkPart(part conform.Part) bool {
	if part.IsField && part.Value.IsZero() {
		b.completeField(part)
		return false
	}
	v := reflect.Indirect(part.Value)
	if !v.IsValid() || v.Kind() == reflect.Interface {
		return false
	}
	if choices, outside := part.OutsideEnum(); outside {
		b.problems.add(Invalid, b.Place(part.Path), "%s is %q, but must be one of %s%s", part.Path, v.String(), list(choices), suggest.DidYouMean(v.String(), choices))
		return false
	}
	if own, ok := v.Interface().(checker); ok {
		own.check(b, part.Path)
	}
	return true
}

// completeField reports a required field that is left out, or gives one its default.
func (b *Bundle) completeField(field conform.Part) {
	at := field.Path
	parent := at[:len(at)-1]
	name := at[len(at)-1].Key
	if field.Tag.Get("is") == "required" {
		b.problems.add(Invalid, b.Place(at), "%s has no %s", cmp.Or(parent.String(), "the bundle"), name).Remedy = "set " + at.String()
	}
	if fields := b.treeAt(parent); fields != nil && field.Tag.Get("default") != "" {
		fields[name] = field.Tag.Get("default") // a stdlib reads the document
	}
}

// fieldNames returns the keys that a struct, or a pointer to one, is decoded from.
func fieldNames(settings any) []string {
	if settings == nil {
		return nil
	}
	return conform.FieldNames(reflect.Indirect(reflect.ValueOf(settings)).Type())
}
