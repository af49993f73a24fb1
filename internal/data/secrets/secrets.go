// Package secrets keeps secret values out of everything that is printed.
//
// A value is secret because of where it stands: among the values of a Secret, or in a field that is
// named like a password, a token or a key (places.go for objects, scan.go for source text). A Set
// remembers such values, and finds them again wherever they went: whole, in part, in another case or
// encoded (find.go). It also knows the words that the author wrote in the open, and leaves those
// alone, so that the password "postgres" does not blot out a kind or a field. Where an evaluator
// quotes a value that it computed, the question is turned round: only what is made of such words is shown.
package secrets

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Hidden stands where a value would.
const Hidden = "(hidden)"

// Show returns a value, found at path in doc, as one short line with nothing that stands in a secret place.
func Show(doc any, path fieldpath.Path, value any) string {
	if Covers(doc, path) {
		return Hidden
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(mask(placeOf(doc, path), value)); err != nil {
		return Hidden
	}
	const maxLength = 120
	line := []rune(strings.TrimSpace(text.String()))
	if len(line) > maxLength {
		return string(line[:maxLength]) + "…"
	}
	return string(line)
}

func mask(at place, value any) any {
	if at.hides(value) {
		return Hidden
	}
	switch value := value.(type) {
	case map[string]any:
		masked := make(map[string]any, len(value))
		for key, item := range value {
			masked[key] = mask(at.field(value, key), item)
		}
		return masked
	case []any:
		masked := make([]any, len(value))
		for i, item := range value {
			masked[i] = mask(at.item(value, i), item)
		}
		return masked
	}
	return value
}

// scalar returns a string or a number as text. A boolean or null is no secret.
func scalar(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), true
	case int, int64, json.Number:
		return fmt.Sprint(value), true
	}
	return "", false
}
