package secrets

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Collect remembers what stands in the secret places of a document.
func (s *Set) Collect(doc any) { s.collect(place{}, doc, s.Add) }

// CollectGenerated is Collect for the render of a generated input. The invented values are
// no secrets, wherever they went.
func (s *Set) CollectGenerated(doc any, invented func() []string) {
	s.collect(place{}, doc, func(value string) {
		if plain, ok := decodeText(value); ok && !slices.Contains(invented(), value) {
			value = plain
		}
		for _, text := range invented() {
			if len(text) >= minLength {
				value = strings.ReplaceAll(value, text, " ")
			}
		}
		if len(strings.TrimSpace(value)) >= minLength {
			s.Add(value)
		}
	})
}

func (s *Set) collect(at place, value any, add func(string)) {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			s.collect(at.field(value, key), item, add)
		}
		return
	case []any:
		for i, item := range value {
			s.collect(at.item(value, i), item, add)
		}
		return
	}
	text, isText := value.(string)
	switch {
	case at.name == lastApplied:
		var object any
		_ = json.Unmarshal([]byte(text), &object) // anything else is hidden only in its place
		s.collect(place{}, object, add)
	case at.argument != nil && !at.inSecret:
		for _, spelling := range at.argument {
			add(spelling)
		}
	case at.hides(value):
		if text, ok := scalar(value); ok && followed(at.name, text) {
			add(text)
		}
	case at.name == "kind" || at.name == "apiVersion":
		s.AddName(text)
	case isPort(at.name, value):
		s.AddName(fmt.Sprint(value))
	}
	if isText && at.name != lastApplied {
		for _, inner := range Embedded(text) {
			add(inner)
		}
	}
}

// isPort tells the number that a connection string shares with a Service.
func isPort(name string, value any) bool {
	number, _ := value.(int64)
	return number > 0 && number <= math.MaxUint16 && (name == "port" || strings.HasSuffix(name, "Port"))
}
