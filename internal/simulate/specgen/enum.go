package specgen

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unicode"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/jsontext"
)

// maxListed is the length up to which every value of an enum is one of its field's choices.
const maxListed = 2 * fewValues

func (s *Space) addEnum(f *Field, enum []extv1.JSON) {
	values := make([]any, len(enum))
	for i, text := range enum {
		values[i] = jsontext.Value(text.Raw)
	}
	listed := func(any) bool { return true }
	if len(values) > maxListed {
		telling := append(boundaries(values), f.Default)
		telling = append(telling, f.known[:min(2, len(f.known))]...)
		for _, text := range s.options.Hints.Of(f.Name).Texts {
			telling = append(telling, text)
		}
		listed = func(value any) bool {
			return slices.ContainsFunc(telling, func(other any) bool { return reflect.DeepEqual(value, other) })
		}
	}
	for i, value := range values {
		switch {
		case !listed(value):
			f.Unlisted = append(f.Unlisted, &Choice{Field: f, Kind: Literal, Value: value, role: extra})
		case len(values) <= fewValues || i == 0 || i == len(values)-1:
			f.add(Choice{Kind: Literal, Value: value}, toggle)
		default:
			f.add(Choice{Kind: Literal, Value: value}, extra)
		}
	}
}

// boundaries returns the first, the last, the least and the greatest of the values, and one of each shape.
func boundaries(values []any) []any {
	found := []any{values[0], values[len(values)-1], slices.MinFunc(values, byMagnitude), slices.MaxFunc(values, byMagnitude)}
	shapes := map[string]bool{}
	for _, value := range values {
		shape := shapeOf(fmt.Sprint(value))
		if !shapes[shape] && len(shapes) < fewValues {
			shapes[shape] = true
			found = append(found, value)
		}
	}
	return found
}

// byMagnitude orders numbers by value, and texts by length.
func byMagnitude(a, b any) int {
	magnitude := func(value any) float64 {
		if text, isText := value.(string); isText {
			return float64(len(text))
		}
		n, _ := Float(value)
		return n
	}
	return cmp.Compare(magnitude(a), magnitude(b))
}

// shapeOf is equal for texts that start with the same kind of character, and hold the same kinds.
func shapeOf(text string) string {
	var kinds []rune
	for _, r := range text {
		switch {
		case unicode.IsDigit(r):
			r = '0'
		case r >= 'a' && r <= 'z':
			r = 'a'
		case r >= 'A' && r <= 'Z':
			r = 'A'
		}
		kinds = append(kinds, r)
	}
	if len(kinds) == 0 {
		return ""
	}
	return string(kinds[0]) + string(slices.Compact(slices.Sorted(slices.Values(kinds))))
}
