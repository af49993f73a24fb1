package patch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	apiresource "k8s.io/apimachinery/pkg/api/resource"

	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

type convertTransform struct {
	ToType string `json:"toType"`
	Format string `json:"format"`
}

var (
	convertTypes   = []string{"string", "bool", "int", "int64", "float64", "object", "array"}
	convertFormats = []string{"none", "quantity", "json"}
)

func (c *convertTransform) apply(value any) (any, error) {
	to := c.ToType
	if to == "int" {
		to = "int64"
	}
	from := fmt.Sprintf("%T", value)
	if !slices.Contains(convertTypes, from) {
		return nil, wrongType("a string, a number or a boolean", value)
	}
	if from == to {
		return value, nil
	}
	format := cmp.Or(c.Format, "none")
	converted, ok := convert(value, to, format)
	if converted == nil {
		return nil, fmt.Errorf("there is no conversion from %s to %s with format %s", from, to, format)
	}
	if !ok {
		return nil, fmt.Errorf("the text is not a valid %s", cmp.Or(c.Format, to))
	}
	return converted, nil
}

// convert returns nil where there is no such conversion, and false for text that does not parse.
func convert(value any, to, format string) (converted any, ok bool) {
	if text, isText := value.(string); isText {
		converted, err := parse(text, to, format)
		return converted, err == nil
	}
	if format != "none" {
		return nil, false
	}
	var number float64
	var whole int64
	text := fmt.Sprint(value)
	switch value := value.(type) {
	case bool:
		if value {
			whole = 1
		}
		number = float64(whole)
	case int64:
		whole = value
		number = float64(value)
	case float64:
		whole = int64(value)
		number = value
		text = strconv.FormatFloat(value, 'f', -1, 64)
	}
	return map[string]any{"string": text, "bool": number == 1, "int64": whole, "float64": number}[to], true
}

func parse(text, to, format string) (any, error) {
	switch to + " " + format {
	case "int64 none":
		return strconv.ParseInt(text, 10, 64)
	case "bool none":
		return strconv.ParseBool(text)
	case "float64 none":
		return strconv.ParseFloat(text, 64)
	case "float64 quantity":
		quantity, err := apiresource.ParseQuantity(text)
		return quantity.AsApproximateFloat64(), err
	case "object json":
		object := step.Object{}
		err := json.Unmarshal([]byte(text), &object)
		return object, err
	case "array json":
		var list []any
		err := json.Unmarshal([]byte(text), &list)
		return list, err
	}
	return nil, errors.ErrUnsupported
}
