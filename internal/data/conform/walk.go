package conform

import (
	"maps"
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// A Visitor sees a value with the Go type that it would be decoded into. It returns the type to
// read the value's parts by, or nil to skip them. It must copy the path to keep it.
type Visitor func(at fieldpath.Path, value any, t reflect.Type) reflect.Type

// Walk visits each value that is not null and that a Go type has a place for, parents first and
// keys in order. Pointers are followed.
func Walk(data any, t reflect.Type, visit Visitor) {
	walk(make(fieldpath.Path, 0, 16), data, t, visit)
}

func walk(at fieldpath.Path, value any, t reflect.Type, visit Visitor) {
	if value == nil || t == nil {
		return
	}
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	t = visit(at, value, t)
	if t == nil {
		return
	}
	switch value := value.(type) {
	case []any:
		if t.Kind() != reflect.Slice {
			return
		}
		for i, item := range value {
			walk(append(at, fieldpath.Step{Index: i, IsIndex: true}), item, t.Elem(), visit)
		}
	case map[string]any:
		fields := Fields(t)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			field := fields[key]
			if t.Kind() == reflect.Map {
				field = t.Elem()
			}
			walk(append(at, fieldpath.Step{Key: key}), value[key], field, visit)
		}
	}
}

// UnknownKeys lists, in order, the keys of a value that a struct type has no field for.
func UnknownKeys(value any, t reflect.Type) []string {
	if t.Kind() != reflect.Struct {
		return nil
	}
	written, _ := value.(map[string]any)
	fields := Fields(t)
	var unknown []string
	for key := range written {
		if fields[key] == nil {
			unknown = append(unknown, key)
		}
	}
	slices.Sort(unknown)
	return unknown
}

// FieldNames returns the JSON names of a struct type's fields.
func FieldNames(t reflect.Type) []string { return slices.Sorted(maps.Keys(Fields(t))) }
