// Package fieldpath addresses one value inside a JSON-shaped document.
package fieldpath

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Step is a map key or, where IsIndex is set, a list index.
type Step struct {
	Key     string
	Index   int
	IsIndex bool
}

// Path leads from the root of a document to a value. Methods never change their receiver.
type Path []Step

// New returns the path through the given map keys.
func New(keys ...string) Path { return Path(nil).Key(keys...) }

// Key extends the path by map keys.
func (p Path) Key(keys ...string) Path {
	out := make(Path, len(p), len(p)+len(keys))
	copy(out, p)
	for _, key := range keys {
		out = append(out, Step{Key: key})
	}
	return out
}

// Index extends the path by a list index.
func (p Path) Index(i int) Path { return p.Join(Path{{Index: i, IsIndex: true}}) }

// Join extends the path by another.
func (p Path) Join(rest Path) Path { return slices.Concat(p, rest) }

// HasPrefix reports whether the path is prefix or leads through it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// Compare orders paths as Walk visits them.
func Compare(a, b Path) int {
	return slices.CompareFunc(a, b, func(a, b Step) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Index, b.Index))
	})
}

var plainKey = regexp.MustCompile(`^[A-Za-z0-9_$#-]+$`)

// String prints the path as spec.ports[0].name, with awkward keys as labels["a.b/c"].
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		switch {
		case step.IsIndex:
			b.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case !plainKey.MatchString(step.Key):
			b.WriteString("[" + strconv.Quote(step.Key) + "]")
		case i > 0:
			b.WriteString("." + step.Key)
		default:
			b.WriteString(step.Key)
		}
	}
	return b.String()
}

// Get returns the value at the path in a document of map[string]any and []any.
func (p Path) Get(doc any) (any, bool) {
	for _, step := range p {
		if step.IsIndex {
			list, _ := doc.([]any)
			if step.Index < 0 || step.Index >= len(list) {
				return nil, false
			}
			doc = list[step.Index]
			continue
		}
		fields, _ := doc.(map[string]any)
		next, ok := fields[step.Key]
		if !ok {
			return nil, false
		}
		doc = next
	}
	return doc, true
}

// Text returns the string under the keys, or "" where there is none.
func Text(doc any, keys ...string) string {
	value, _ := New(keys...).Get(doc)
	text, _ := value.(string)
	return text
}

// Count returns the number of values in a document.
func Count(doc any) int {
	n := 1
	switch doc := doc.(type) {
	case map[string]any:
		for _, value := range doc {
			n += Count(value)
		}
	case []any:
		for _, item := range doc {
			n += Count(item)
		}
	}
	return n
}
