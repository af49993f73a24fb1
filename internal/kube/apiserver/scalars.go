package apiserver

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/cuegate/cuegate/internal/data/conform"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
)

// scalars holds an object's scalars against their Go types. The server finds the same faults
// when it decodes the merged object, but reports only the first, and with no path.
type scalars struct {
	// at is the path of the value in hand: a problem gets a copy.
	at                 fieldpath.Path
	refusals, warnings []Problem
}

func checkScalars(of reflect.Type, object apply.Object) (refusals, warnings []Problem) {
	var s scalars
	conform.Walk(object, of, func(at fieldpath.Path, value any, t reflect.Type) reflect.Type {
		switch value.(type) {
		case map[string]any, []any:
		default:
			s.at = at
			s.scalar(t, value)
		}
		return t
	})
	return s.refusals, s.warnings
}

func (s *scalars) refuse(p Problem) {
	p.Path = slices.Clone(s.at)
	s.refusals = append(s.refusals, p)
}

// scalar is silent on a value of the wrong JSON type, which the schema has reported.
func (s *scalars) scalar(of reflect.Type, value any) {
	switch of.Kind() {
	case reflect.Struct:
		s.parsed(of, value)
	case reflect.Slice:
		if text, ok := value.(string); ok && of.Elem().Kind() == reflect.Uint8 {
			if _, err := base64.StdEncoding.DecodeString(text); err != nil {
				s.refuse(Problem{Class: apply.InvalidValue, Message: "must be base64" + plainTextHint(s.at)})
			}
		}
	case reflect.Int32, reflect.Int64:
		if number, ok := value.(float64); ok && number != math.Trunc(number) {
			s.refuse(Problem{Class: apply.WrongType, Want: apply.Integer, Got: apply.Number, Message: fmt.Sprintf("must be a whole number, not %v", number)})
		} else if number, ok := value.(int64); ok && of.OverflowInt(number) {
			s.warnings = append(s.warnings, Problem{
				Path: slices.Clone(s.at), Class: apply.Overflow,
				Message: fmt.Sprintf("%d does not fit in 32 bits, so the server stores %d", number, int32(number)),
			})
		}
	}
}

func plainTextHint(at fieldpath.Path) string {
	switch at[0].Key {
	case "data":
		return "; plain text belongs in stringData"
	case "binaryData":
		return "; plain text belongs in data"
	}
	return ""
}

var formats = map[string]string{
	"Quantity":    "a quantity such as 500m, 128Mi or 2G",
	"IntOrString": "a string or a whole number of 32 bits",
	"Time":        "a time such as 2025-01-31T12:00:00Z",
	"MicroTime":   "a time such as 2025-01-31T12:00:00.000000Z",
}

// parsed checks a struct that travels as a scalar.
func (s *scalars) parsed(of reflect.Type, value any) {
	format, known := formats[of.Name()]
	if !known {
		return
	}
	text, err := json.Marshal(value)
	if err == nil && json.Unmarshal(text, reflect.New(of).Interface()) != nil {
		p := Problem{Class: apply.InvalidValue, Message: fmt.Sprintf("invalid value %s: must be %s", apply.Quote(value), format)}
		if of == reflect.TypeFor[resource.Quantity]() {
			p.Form = apply.Quantity
		}
		s.refuse(p)
	}
}
