// Package jsontext writes values as JSON for people to read, and reads the values in a schema.
package jsontext

import (
	"encoding/json"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Compact returns a value that came from JSON as one line, with <, > and & as they are.
func Compact(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was JSON before
	return strings.TrimSpace(text.String())
}

// Value reads JSON that is known to be valid, such as a schema's default. Whole numbers become int64, and no text is nil.
func Value(raw []byte) (value any) {
	_ = utiljson.Unmarshal(raw, &value) // only empty text fails
	return value
}
