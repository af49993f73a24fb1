package conform

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Part is a part of a decoded Go value.
type Part struct {
	Path  fieldpath.Path
	Value reflect.Value
	// Tag is that of the struct field that is the part, or that holds it as an item.
	Tag reflect.StructTag
	// IsField tells a struct's field from an item.
	IsField bool
}

// Inspect visits a decoded value and all in it, parents first, by the names that JSON has for them.
// It goes below a part only where visit returns true, and follows pointers.
func Inspect(at fieldpath.Path, value any, visit func(Part) bool) {
	inspect(Part{Path: at, Value: reflect.ValueOf(value)}, visit)
}

func inspect(part Part, visit func(Part) bool) {
	if !visit(part) {
		return
	}
	switch v := reflect.Indirect(part.Value); v.Kind() {
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(v.Type()) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name != "" && name != "-" {
				inspect(Part{Path: part.Path.Key(name), Value: v.FieldByIndex(field.Index), Tag: field.Tag, IsField: true}, visit)
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			inspect(Part{Path: part.Path.Index(i), Value: v.Index(i), Tag: part.Tag}, visit)
		}
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			inspect(Part{Path: part.Path.Key(key.String()), Value: v.MapIndex(key), Tag: part.Tag}, visit)
		}
	}
}

// OutsideEnum returns the choices in the part's enum tag, if it is a scalar and none of them.
func (p Part) OutsideEnum() (choices []string, outside bool) {
	v := reflect.Indirect(p.Value)
	enum := p.Tag.Get("enum")
	if enum == "" || slices.Contains([]reflect.Kind{reflect.Struct, reflect.Slice, reflect.Map, reflect.Invalid}, v.Kind()) {
		return nil, false
	}
	choices = strings.Split(enum, ",")
	return choices, !slices.Contains(choices, fmt.Sprint(v))
}
