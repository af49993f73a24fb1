package search

import (
	"encoding/base64"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/renderer"
)

// confidences holds the strings in the fixtures' specs, each with whether it ends up in a Secret.
// The run's own scrubbing knows only a Secret's whole values, and not the short ones.
type confidences map[string]bool

// addSpec notes the strings of a fixture's spec.
func (c confidences) addSpec(spec renderer.Object) {
	fieldpath.Walk(spec, func(_ fieldpath.Path, value any) bool {
		if text, _ := value.(string); text != "" {
			c[text] = false
		}
		return true
	})
}

// markSecret marks the strings that are a part of a Secret's values within a rendered object.
func (c confidences) markSecret(object renderer.Object) {
	fieldpath.Walk(object, func(at fieldpath.Path, value any) bool {
		if secret, ok := value.(string); ok && secrets.Covers(object, at) {
			decoded, _ := base64.StdEncoding.DecodeString(secret) // stringData is not encoded
			for text := range c {
				c[text] = c[text] || strings.Contains(secret, text) || strings.Contains(string(decoded), text)
			}
		}
		return true
	})
}

// hide returns a part of a spec without the strings that are marked.
func (c confidences) hide(value any) any {
	switch value := value.(type) {
	case renderer.Object:
		hidden := renderer.Object{}
		for key, item := range value {
			hidden[key] = c.hide(item)
		}
		return hidden
	case []any:
		hidden := make([]any, len(value))
		for i, item := range value {
			hidden[i] = c.hide(item)
		}
		return hidden
	case string:
		if c[value] {
			return secrets.Hidden
		}
	}
	return value
}
