// Package conform decodes JSON-shaped data into Go types, and says by path what does not fit.
package conform

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

// Fault is a part of the data that does not fit. Its message quotes no value.
type Fault struct {
	Path    fieldpath.Path
	Message string
}

// Decode fills target, a pointer to a type with json tags. A value of the wrong type is
// fatal. Fields that target lacks are returned, for the caller to refuse or to warn of.
func Decode(data, target any) (unknown []Fault, fatal *Fault) { return DecodeAt(nil, data, target) }

// DecodeAt is Decode for data that stands at a path in its document. Faults have the whole path.
func DecodeAt(root fieldpath.Path, data, target any) (unknown []Fault, fatal *Fault) {
	walk(slices.Clone(root), data, reflect.TypeOf(target), func(at fieldpath.Path, value any, t reflect.Type) reflect.Type {
		if fatal != nil || takesAnything(t) {
			return nil
		}
		fatal = wrongType(at, value, t)
		for _, key := range UnknownKeys(value, t) {
			message := fmt.Sprintf("unknown field %s%s", at.Key(key), suggest.DidYouMean(key, FieldNames(t)))
			unknown = append(unknown, Fault{Path: at.Key(key), Message: message})
		}
		return t
	})
	if fatal != nil {
		return nil, fatal
	}
	slices.SortFunc(unknown, func(a, b Fault) int { return fieldpath.Compare(a.Path, b.Path) })
	text, err := json.Marshal(data)
	if err == nil {
		err = json.Unmarshal(text, target)
	}
	if err != nil {
		return nil, &Fault{Path: root, Message: err.Error()}
	}
	return unknown, nil
}

func takesAnything(t reflect.Type) bool {
	return t.Kind() == reflect.Interface || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

func wrongType(at fieldpath.Path, value any, t reflect.Type) *Fault {
	want := describe(t)
	got := describe(reflect.TypeOf(value))
	if want == got || want == "a number" && got == "a whole number" {
		return nil
	}
	message := fmt.Sprintf("expected %s, found %s", want, got)
	if len(at) > 0 {
		message = at.String() + ": " + message
	}
	if want == "text" && got != "a list" && got != "a mapping" {
		message += "; put it in quotes"
	}
	return &Fault{Path: slices.Clone(at), Message: message}
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "a mapping"
	case reflect.Slice:
		return "a list"
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Float32, reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}

var fieldsByType memo.Map[reflect.Type, map[string]reflect.Type]

// Fields returns the types of a struct's fields by their JSON names, and none for another type.
// The caller must not change the map.
func Fields(t reflect.Type) map[string]reflect.Type {
	if t.Kind() != reflect.Struct {
		return nil
	}
	return fieldsByType.Get(t, func() map[string]reflect.Type {
		fields := map[string]reflect.Type{}
		for field := range t.Fields() {
			switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
			case name == "" && field.Anonymous:
				maps.Copy(fields, Fields(field.Type))
			case name != "" && name != "-":
				fields[name] = field.Type
			}
		}
		return fields
	})
}
