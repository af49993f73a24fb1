package search

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/fieldpath"
	"github.com/cuegate/cuegate/internal/secrets"
)

// hide returns a part of a spec without the fixtures' values that end up in a Secret.
func (s *searcher) hide(value any) any {
	switch value := value.(type) {
	case engine.Object:
		hidden := engine.Object{}
		for key, item := range value {
			hidden[key] = s.hide(item)
		}
		return hidden
	case []any:
		hidden := make([]any, len(value))
		for i, item := range value {
			hidden[i] = s.hide(item)
		}
		return hidden
	case string:
		encoded := base64.StdEncoding.EncodeToString([]byte(value))
		if value != "" && s.seen.written[value] && slices.ContainsFunc(s.seen.secrets, func(secret string) bool {
			return strings.Contains(secret, value) || secret == encoded
		}) {
			return secrets.Hidden
		}
	}
	return value
}

// secretTexts returns the strings that an object holds as a Secret's values.
func secretTexts(object engine.Object) (texts []string) {
	fieldpath.Walk(object, func(at fieldpath.Path, value any) bool {
		if text, ok := value.(string); ok && secrets.Covers(object, at) {
			texts = append(texts, text)
		}
		return true
	})
	return texts
}
