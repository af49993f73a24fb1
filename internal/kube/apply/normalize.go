package apply

import (
	"math"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Object is the body of a Kubernetes object.
type Object = map[string]any

// Normalize returns a deep copy of an object as the server decodes it from JSON: a whole number
// is an int64 however it was held.
func Normalize(object Object) Object { return normalize(object).(Object) }

func normalize(value any) any { return fieldpath.MapLeaves(value, normalizeLeaf) }

func normalizeLeaf(value any) any {
	switch v := value.(type) {
	case nil, string, bool, int64:
		return value
	case int:
		return int64(v)
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < math.MaxInt64 {
			return int64(v)
		}
		return v
	}
	var decoded any
	if text, err := json.Marshal(value); err != nil || json.Unmarshal(text, &decoded) != nil {
		return nil
	}
	return normalize(decoded)
}

// TypeName names the JSON type of a value, with its article.
func TypeName(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case string:
		return "a string"
	case bool:
		return "a boolean"
	case []any:
		return "a list"
	case map[string]any:
		return "an object"
	}
	return "a number"
}
