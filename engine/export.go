package engine

import (
	"encoding/base64"
	"math"

	"cuelang.org/go/cue"
	cueerrors "cuelang.org/go/cue/errors"
)

// toGo turns a concrete value into what JSON would carry of it.
func toGo(v cue.Value) (any, error) {
	v, _ = v.Default()
	switch v.Kind() {
	case cue.StructKind:
		fields, err := v.Fields()
		if err != nil {
			return nil, err
		}
		object := Object{}
		for fields.Next() {
			if object[fields.Selector().Unquoted()], err = toGo(fields.Value()); err != nil {
				return nil, err
			}
		}
		return object, nil
	case cue.ListKind:
		items, err := v.List()
		list := []any{}
		for err == nil && items.Next() {
			var item any
			item, err = toGo(items.Value())
			list = append(list, item)
		}
		return list, err
	case cue.StringKind:
		return v.String()
	case cue.BytesKind:
		data, err := v.Bytes()
		return base64.StdEncoding.EncodeToString(data), err
	case cue.BoolKind:
		return v.Bool()
	case cue.NullKind:
		return nil, nil
	case cue.IntKind:
		if i, err := v.Int64(); err == nil {
			return i, nil
		}
	case cue.FloatKind:
		// Float64 also reports rounding, which JSON does anyway.
		if f, _ := v.Float64(); !math.IsInf(f, 0) {
			return number(f), nil
		}
	default:
		return nil, cueerrors.Newf(v.Pos(), "%s is not concrete", v.Path())
	}
	return nil, cueerrors.Newf(v.Pos(), "the number at %s does not fit in 64 bits", v.Path())
}
