package patch

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// Transform is one of a patch's transforms.
type Transform struct {
	Type    string            `json:"type"`
	Math    *mathTransform    `json:"math"`
	Map     map[string]any    `json:"map"`
	Match   *matchTransform   `json:"match"`
	String  *stringTransform  `json:"string"`
	Convert *convertTransform `json:"convert"`

	doc *yamlfile.Document
}

type mathTransform struct {
	Type     string `json:"type"`
	Multiply *int64 `json:"multiply"`
	ClampMin *int64 `json:"clampMin"`
	ClampMax *int64 `json:"clampMax"`
}

type matchTransform struct {
	Patterns      []matchPattern `json:"patterns"`
	FallbackValue any            `json:"fallbackValue"`
	FallbackTo    string         `json:"fallbackTo"`
}

type matchPattern struct {
	Type    string  `json:"type"`
	Literal *string `json:"literal"`
	Regexp  *string `json:"regexp"`
	Result  any     `json:"result"`

	compiled *regexp.Regexp
}

// apply returns the transformed value. A problem quotes the value only where it is a key that a map lacks.
func (t *Transform) apply(value any) (any, *renderer.Problem) {
	var result any
	var err error
	switch t.Type {
	case "math":
		result, err = t.Math.apply(value)
	case "map":
		return t.lookUp(value)
	case "match":
		result, err = t.Match.apply(value)
	case "string":
		result, err = t.String.apply(value)
	case "convert":
		result, err = t.Convert.apply(value)
	}
	if err != nil {
		return nil, t.problem(err)
	}
	return result, nil
}

func (t *Transform) problem(err error) *renderer.Problem {
	return &renderer.Problem{
		Place:   t.doc.KeyPlace(fieldpath.New(t.Type)),
		Message: fmt.Sprintf("the %s transform fails: %v", t.Type, err),
		Remedy:  "convert the value first, or narrow its field in the XRD to what the transform takes",
	}
}

func (t *Transform) lookUp(value any) (any, *renderer.Problem) {
	key, isText := value.(string)
	if !isText {
		return nil, t.problem(wrongType("a string", value))
	}
	if t.Map[key] == nil {
		problem := t.problem(fmt.Errorf("it has no entry for %q", key))
		problem.Code = renderer.Unmapped
		problem.Remedy = "add the entry, or use a match transform with a fallbackValue"
		return nil, problem
	}
	return t.Map[key], nil
}

func wrongType(wanted string, value any) error {
	got := "null"
	switch value.(type) {
	case string:
		got = "a string"
	case bool:
		got = "a boolean"
	case int64, float64:
		got = "a number"
	case []any:
		got = "a list"
	case step.Object:
		got = "an object"
	}
	return fmt.Errorf("it takes %s, and is given %s", wanted, got)
}

func (m *mathTransform) apply(value any) (any, error) {
	var whole int64
	switch number := value.(type) {
	case int64:
		if m.Type == "Multiply" {
			return number * *m.Multiply, nil
		}
		whole = number
	case float64:
		if m.Type == "Multiply" {
			return number * float64(*m.Multiply), nil
		}
		whole = int64(number)
	default:
		return nil, wrongType("a number", value)
	}
	if m.Type == "ClampMin" && whole < *m.ClampMin {
		return *m.ClampMin, nil
	}
	if m.Type == "ClampMax" && whole > *m.ClampMax {
		return *m.ClampMax, nil
	}
	return value, nil
}

func (m *matchTransform) apply(value any) (any, error) {
	text, isText := value.(string)
	if !isText {
		return nil, wrongType("a string", value)
	}
	for _, pattern := range m.Patterns {
		if pattern.Type == "" {
			return nil, errors.New("a pattern has no type; write type: literal")
		}
		if pattern.Type == "literal" && text == *pattern.Literal || pattern.Type == "regexp" && pattern.compiled.MatchString(text) {
			return pattern.Result, nil
		}
	}
	if m.FallbackTo != "Input" {
		return m.FallbackValue, nil
	}
	if m.FallbackValue != nil {
		return nil, errors.New("it has both fallbackValue and fallbackTo: Input")
	}
	return value, nil
}
