package step

import (
	"encoding/base64"
	"math"
	"regexp"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Carry copies a value as the function protocol delivers it: every number has been a double,
// and a whole one is an integer again.
func Carry(value any) any {
	return copyWith(value, func(number float64) any {
		if number == math.Trunc(number) && math.Abs(number) < 1<<63 {
			return int64(number)
		}
		return number
	})
}

// CarryObject is Carry for an object. It never returns nil.
func CarryObject(object Object) Object { return Carry(object).(Object) }

// Doubles copies a value with every number as a float64, as a function's SDK hands it over.
func Doubles(value any) any {
	return copyWith(value, func(number float64) any { return number })
}

func copyWith(value any, convert func(float64) any) any {
	return fieldpath.MapLeaves(value, func(leaf any) any {
		switch number := leaf.(type) {
		case int:
			return convert(float64(number))
		case int64:
			return convert(float64(number))
		case float64:
			return convert(number)
		}
		return leaf
	})
}

// Lookup returns the value below the keys of nested maps.
func Lookup(value any, keys ...string) (any, bool) {
	for _, key := range keys {
		fields, _ := value.(Object)
		next, found := fields[key]
		if !found {
			return nil, false
		}
		value = next
	}
	return value, true
}

// Encode returns connection details or a Secret's data as JSON has them, in base64.
func Encode(data map[string][]byte) Object {
	encoded := make(Object, len(data))
	for key, value := range data {
		encoded[key] = base64.StdEncoding.EncodeToString(value)
	}
	return encoded
}

// HasCondition reports whether an object's first condition of a type has a status.
// A condition that is absent is Unknown.
func HasCondition(object Object, conditionType, status string) bool {
	for _, condition := range fieldpath.Root(object).Items("status", "conditions") {
		if condition.Text("type") == conditionType {
			return condition.Text("status") == status
		}
	}
	return status == "Unknown"
}

// NameEnvironment gives an environment the apiVersion and kind that functions give it, unless it has its own.
func NameEnvironment(environment Object) {
	if fieldpath.Text(environment, "apiVersion") == "" && fieldpath.Text(environment, "kind") == "" {
		environment["apiVersion"] = "internal.crossplane.io/v1alpha1"
		environment["kind"] = "Environment"
	}
}

// placeholder matches what Go prints for a value that is missing, that is a whole map, or that does not suit its format verb.
var placeholder = regexp.MustCompile(`<no value>|%!\w?\([^()]*\)|<nil>|\bmap\[[\w./-]+:`)

// Placeholder returns the first such thing in a text, or "".
func Placeholder(text string) string {
	if !strings.Contains(text, "<n") && !strings.Contains(text, "%!") && !strings.Contains(text, "map[") {
		return ""
	}
	return placeholder.FindString(text)
}
