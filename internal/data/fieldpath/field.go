package fieldpath

import (
	"maps"
	"slices"
)

// Field is a value of a document that knows its path. One that is absent, or of another
// type than is asked for, reads as empty.
type Field struct {
	Path  Path
	Value any
	// Written tells a null from a field that is absent.
	Written bool
}

// Root returns a whole document as a Field.
func Root(doc any) Field { return Field{Value: doc, Written: true} }

// Get returns the field below the keys.
func (f Field) Get(keys ...string) Field {
	path := f.Path.Key(keys...)
	value, written := path[len(f.Path):].Get(f.Value)
	return Field{Path: path, Value: value, Written: written}
}

// Items returns the items of the list below the keys.
func (f Field) Items(keys ...string) []Field {
	f = f.Get(keys...)
	list, _ := f.Value.([]any)
	items := make([]Field, len(list))
	for i, item := range list {
		items[i] = Field{Path: f.Path.Index(i), Value: item, Written: true}
	}
	return items
}

// Keys returns the keys of a map, in order.
func (f Field) Keys() []string {
	fields, _ := f.Value.(map[string]any)
	return slices.Sorted(maps.Keys(fields))
}

// Text returns the string below the keys.
func (f Field) Text(keys ...string) string { return Text(f.Value, keys...) }

// Int returns a whole number, or fallback.
func (f Field) Int(fallback int64) int64 {
	if n, ok := f.Value.(int64); ok {
		return n
	}
	return fallback
}

// IsNull reports whether the field is written as null.
func (f Field) IsNull() bool { return f.Written && f.Value == nil }

// IsEmpty reports whether the field is a list or a map with nothing in it.
func (f Field) IsEmpty() bool {
	list, isList := f.Value.([]any)
	fields, isMap := f.Value.(map[string]any)
	return isList && len(list) == 0 || isMap && len(fields) == 0
}
