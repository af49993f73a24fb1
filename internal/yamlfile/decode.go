package yamlfile

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/fieldpath"
	"github.com/cuegate/cuegate/internal/source"
	"github.com/cuegate/cuegate/internal/suggest"
)

// Decode fills target, a pointer to a struct with json tags. A value of the wrong type is
// the error. Fields that target lacks are returned, for the caller to refuse or to warn of.
func (d *Document) Decode(target any) (unknown []*source.Error, err error) {
	if err := d.conform(nil, d.Value, reflect.TypeOf(target), &unknown); err != nil {
		return nil, err
	}
	data, err := json.Marshal(d.Value)
	if err == nil {
		err = json.Unmarshal(data, target)
	}
	if err != nil {
		return nil, source.Errorf(d.Place(nil), "%v", err)
	}
	return unknown, nil
}

// DecodeStrict is Decode, with an unknown field as an error.
func (d *Document) DecodeStrict(target any) error {
	unknown, err := d.Decode(target)
	if len(unknown) > 0 {
		return unknown[0]
	}
	return err
}

func (d *Document) conform(at fieldpath.Path, value any, t reflect.Type, unknown *[]*source.Error) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if value == nil || t.Kind() == reflect.Interface || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return nil
	}
	if want, got := describe(t), describe(reflect.TypeOf(value)); want != got && (want != "a number" || got != "a whole number") {
		message := fmt.Sprintf("expected %s, found %s", want, got)
		if len(at) > 0 {
			message = at.String() + ": " + message
		}
		if _, isList := value.([]any); want == "text" && !isList && got != "a mapping" {
			message += "; put it in quotes"
		}
		return &source.Error{Place: d.Place(at), Message: message}
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if err := d.conform(at.Index(i), item, t.Elem(), unknown); err != nil {
				return err
			}
		}
	case map[string]any:
		fields := jsonFields(t)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			field, known := fields[key]
			if t.Kind() == reflect.Map {
				field, known = t.Elem(), true
			}
			if !known {
				message := fmt.Sprintf("unknown field %s%s", at.Key(key), suggest.DidYouMean(key, slices.Collect(maps.Keys(fields))))
				*unknown = append(*unknown, &source.Error{Place: d.KeyPlace(at.Key(key)), Message: message})
			} else if err := d.conform(at.Key(key), value[key], field, unknown); err != nil {
				return err
			}
		}
	}
	return nil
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

func jsonFields(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	if t.Kind() != reflect.Struct {
		return fields
	}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	return fields
}
