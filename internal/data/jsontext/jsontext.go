// Package jsontext writes values as JSON for people to read.
package jsontext

import (
	"encoding/json"
	"strings"
)

// Compact returns a value that came from JSON as one line, with <, > and & as they are.
func Compact(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was JSON before
	return strings.TrimSpace(text.String())
}
