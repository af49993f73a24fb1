package crds

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

// PlaceOf returns where a part of the CRD is written, or else the nearest place that is known.
func (d *Definition) PlaceOf(path fieldpath.Path) source.Place {
	doc := placed(d.document, d.Place)
	if doc == nil {
		return d.Place
	}
	for _, item := range fieldpath.Root(doc.Value).Items("items") {
		if item.Text("spec", "group") == d.CRD.Spec.Group && item.Text("spec", "names", "kind") == d.CRD.Spec.Names.Kind {
			return doc.Place(item.Path.Join(path))
		}
	}
	return doc.Place(path)
}

// placed parses a document again, with its places, which only a fault is worth. It may return nil.
func placed(document []byte, at source.Place) *yamlfile.Document {
	doc, _ := yamlfile.Text{File: at.File, Offset: at.Line - 1, Data: document}.Object()
	return doc
}

// decodeError places FromJSON's error. Go names a value of the wrong type without the keys of
// maps, so it is searched for.
func decodeError(err error, document []byte, at source.Place) error {
	var found []*source.Error
	if doc := placed(document, at); doc != nil {
		search := typeSearch{doc: doc}
		search.visit(nil, doc.Value, func(value any) any { return value })
		found = search.found
	}
	if len(found) == 0 {
		return source.Errorf(at, "%v", err)
	}
	first := slices.MinFunc(found, func(a, b *source.Error) int { return a.Place.Line - b.Place.Line })
	if len(found) > 1 {
		first.Message += "; other values in this CRD have the wrong type too"
	}
	return first
}

// maxMistyped bounds a search.
const maxMistyped = 50

// typeSearch finds values of the wrong type, by decoding each branch of a document alone.
type typeSearch struct {
	doc   *yamlfile.Document
	found []*source.Error
}

// visit searches a value. whole puts a value in its place in an otherwise bare document.
func (s *typeSearch) visit(path fieldpath.Path, value any, whole func(any) any) {
	if len(s.found) >= maxMistyped {
		return
	}
	wrong := typeError(whole(value))
	if wrong == nil {
		return
	}
	switch value := value.(type) {
	case map[string]any:
		wrong = typeError(whole(map[string]any{}))
		if wrong != nil {
			break
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			s.visit(path.Key(key), value[key], func(inner any) any {
				branch := map[string]any{key: inner}
				if kind, ok := value["kind"].(string); ok && key != "kind" {
					branch["kind"] = kind // it tells FromJSON what to decode
				}
				return whole(branch)
			})
		}
	case []any:
		wrong = typeError(whole([]any{}))
		if wrong != nil {
			break
		}
		for i, item := range value {
			s.visit(path.Index(i), item, func(inner any) any { return whole([]any{inner}) })
		}
	}
	if wrong != nil && len(path) > 0 {
		last := len(path) - 1
		for last > 0 && path[last].IsIndex {
			last--
		}
		s.found = append(s.found, &source.Error{Place: s.doc.Place(path), Message: fmt.Sprintf("%s must be %s", path[last:], typeName(wrong.Type))})
	}
}

func typeError(document any) *json.UnmarshalTypeError {
	data, err := json.Marshal(document)
	if err == nil {
		_, err = FromJSON(data)
	}
	wrong, _ := errors.AsType[*json.UnmarshalTypeError](err)
	return wrong
}

func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	case reflect.Int32, reflect.Int64:
		return "a whole number"
	case reflect.Slice:
		return "a list"
	}
	return "a mapping"
}
