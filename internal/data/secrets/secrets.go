// Package secrets keeps the values of Secrets out of everything that is printed.
package secrets

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Hidden stands where a value would.
const Hidden = "(hidden)"

// lastApplied repeats the whole object in the output of `kubectl get`.
var lastApplied = fieldpath.New("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")

// IsSecret reports whether a value is a Secret, even one whose kind is miscapitalised.
func IsSecret(object any) bool {
	fields, _ := object.(map[string]any)
	_, hasStringData := fields["stringData"]
	return hasStringData || strings.EqualFold(fieldpath.Text(object, "kind"), "Secret")
}

// Covers reports whether path leads to, or into, the values of a Secret. The Secret may be
// doc itself or lie within it, as a manifest wrapped in another object does.
func Covers(doc any, path fieldpath.Path) bool {
	for i, step := range path {
		if IsSecret(doc) && (!public[step.Key] || path[i:].HasPrefix(lastApplied)) {
			return true
		}
		doc, _ = path[i : i+1].Get(doc)
	}
	return false
}

// public lists what may be shown of a Secret; a misspelt stringData is as secret as a right one.
var public = map[string]bool{"apiVersion": true, "kind": true, "metadata": true, "type": true, "immutable": true}

// Show returns a value, found at path in doc, as one short line with no secret in it.
func Show(doc any, path fieldpath.Path, value any) string {
	if Covers(doc, path) {
		return Hidden
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(mask(value)); err != nil {
		return Hidden
	}
	const most = 120
	line := []rune(strings.TrimSpace(text.String()))
	if len(line) > most {
		return string(line[:most]) + "…"
	}
	return string(line)
}

func mask(value any) any {
	switch value := value.(type) {
	case map[string]any:
		masked, secret := make(map[string]any, len(value)), IsSecret(value)
		for key, item := range value {
			masked[key] = mask(item)
			if secret && !public[key] || key == lastApplied[2].Key {
				masked[key] = Hidden
			}
		}
		return masked
	case []any:
		masked := make([]any, len(value))
		for i, item := range value {
			masked[i] = mask(item)
		}
		return masked
	}
	return value
}

// minLength keeps values such as "true" and "5432" from blotting out ordinary words.
// Shorter ones are still hidden wherever their path is known.
const minLength = 5

// Set remembers secret values, to find them again in text that libraries wrote.
// Its zero value is ready, and it is safe for concurrent use.
type Set struct {
	mu       sync.Mutex
	values   map[string]bool
	replacer *strings.Replacer
	included []*Set
}

// Include makes the set hide whatever another one hides, now or later.
func (s *Set) Include(other *Set) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.included = append(s.included, other)
}

// Collect remembers the values of every Secret in doc, plain and encoded.
func (s *Set) Collect(doc any) {
	switch doc := doc.(type) {
	case []any:
		for _, item := range doc {
			s.Collect(item)
		}
	case map[string]any:
		secret := IsSecret(doc)
		for key, item := range doc {
			if !secret || public[key] {
				s.Collect(item)
				continue
			}
			fieldpath.Walk(item, func(_ fieldpath.Path, value any) bool {
				switch value.(type) {
				case string, int64, float64:
					// What is part of the Secret's name is no secret.
					if text := fmt.Sprint(value); !strings.Contains(fieldpath.Text(doc, "metadata", "name"), text) {
						s.Add(text)
					}
				}
				return true
			})
		}
	}
}

// Add remembers one value.
func (s *Set) Add(value string) {
	forms := []string{value}
	if plain, err := base64.StdEncoding.DecodeString(value); err == nil {
		forms = append(forms, string(plain))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, form := range forms {
		if len(form) < minLength || s.values[form] {
			continue
		}
		if s.values == nil {
			s.values = map[string]bool{}
		}
		quoted := strconv.Quote(form)
		s.values[form], s.values[quoted[1:len(quoted)-1]] = true, true
		s.values[base64.StdEncoding.EncodeToString([]byte(form))] = true
		for line := range strings.Lines(form) {
			if line = strings.TrimSpace(line); len(line) >= 2*minLength {
				s.values[line] = true
			}
		}
		s.replacer = nil
	}
}

// Scrub returns text with every remembered value hidden.
func (s *Set) Scrub(text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.replacer == nil {
		var pairs []string
		longestFirst := func(a, b string) int { return len(b) - len(a) }
		for _, value := range slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(s.values))), longestFirst) {
			pairs = append(pairs, value, Hidden)
		}
		s.replacer = strings.NewReplacer(pairs...)
	}
	text = s.replacer.Replace(text)
	for _, other := range s.included {
		text = other.Scrub(text)
	}
	return text
}
