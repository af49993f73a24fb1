package apply

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/structured-merge-diff/v6/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// cursor is a place in a written object and in its schema. The object may end before it.
type cursor struct {
	path    fieldpath.Path
	value   any
	written bool
	atom    schema.Atom
	schema  *schema.Schema
	parent  *cursor
}

func (c *cursor) key(name string) *cursor {
	next := &cursor{path: c.path.Key(name), schema: c.schema, parent: c}
	fields, _ := c.value.(map[string]any)
	next.value, next.written = fields[name]
	if c.atom.Map != nil {
		ref := c.atom.Map.ElementType
		if field, ok := c.atom.FindField(name); ok {
			ref = field.Type
		}
		next.atom, _ = c.schema.Resolve(ref)
	}
	return next
}

func (c *cursor) index(i int) *cursor {
	next := &cursor{path: c.path.Index(i), schema: c.schema, parent: c}
	next.value, next.written = fieldpath.Path(nil).Index(i).Get(c.value)
	if c.atom.List != nil {
		next.atom, _ = c.schema.Resolve(c.atom.List.ElementType)
	}
	return next
}

// field returns the declared field that a validator means by name, which may be the Go name
// or have the wrong number.
func (c *cursor) field(name string) *cursor {
	if c == nil || c.atom.Map == nil {
		return nil
	}
	for _, spelling := range []string{name, name + "s", strings.TrimSuffix(name, "s")} {
		if _, ok := c.atom.FindField(spelling); ok {
			return c.key(spelling)
		}
		for _, field := range c.atom.Fields {
			if strings.EqualFold(field.Name, spelling) {
				return c.key(field.Name)
			}
		}
	}
	return nil
}

func (c *cursor) isOpen() bool {
	return c.atom.Map != nil && c.atom.Map.ElementType != schema.TypeRef{}
}

// movedFields are the paths that a validator gives too far from the field to be guessed. The
// internal CRD holds once what all of its versions share.
var movedFields = map[string][]struct{ internal, written string }{
	"Node": {{"metadata.taints", "spec.taints"}},
	"CustomResourceDefinition.apiextensions.k8s.io": {
		{"spec.validation", "spec.versions[0].schema"},
		{"spec.subresources", "spec.versions[0].subresources"},
		{"spec.additionalPrinterColumns", "spec.versions[0].additionalPrinterColumns"},
		{"spec.selectableFields", "spec.versions[0].selectableFields"},
	},
}

// locate turns a validator's path into one that addresses the written object. Validators name
// the fields of internal types, leave out indexes, and name a map for a fault in one entry;
// the schema and the offending value, bad, fill the gaps.
func (e *Endpoint) locate(written Object, raw string, bad any) fieldpath.Path {
	root := &cursor{value: written, written: true, schema: e.schema}
	root.atom, _ = e.schema.Resolve(e.root)
	if raw == "<nil>" {
		raw = ""
	}
	for _, moved := range movedFields[e.Kind.GroupKind().String()] {
		if rest, ok := strings.CutPrefix(raw, moved.internal); ok {
			raw = moved.written + rest
		}
	}
	at := root.follow(raw, bad)
	if e.isSecret() && len(at.path) > 0 && at.path[0].Key == "data" {
		// The server folds stringData into data, where it wins.
		plain := root.key("stringData").follow(strings.TrimPrefix(raw, "data"), nil)
		hasKey := plain.written && (len(plain.path) > 1 || !at.written)
		onlyStringData := !root.key("data").written && root.key("stringData").written
		if hasKey || onlyStringData {
			return plain.path
		}
	}
	return at.refine(bad).path
}

// refine moves from the place that a validator names to the value that it quotes.
func (c *cursor) refine(bad any) *cursor {
	if c.parent == nil || c.written && same(c.value, bad) {
		return c
	}
	if found, ok := find(c, bad); ok {
		return &cursor{path: found}
	}
	if text, _ := bad.(string); text != "" && isScalar(c.value) {
		// A toleration's bad value is reported on its operator.
		if next := c.parent.key("value"); next.value == text {
			return next
		}
	}
	absent := c
	for !absent.parent.written {
		absent = absent.parent
	}
	// The server derives clusterIPs from clusterIP.
	if singular := absent.parent.key(strings.TrimSuffix(absent.path[len(absent.path)-1].Key, "s")); !c.written && singular.written {
		return singular
	}
	return c
}

func (c *cursor) follow(raw string, bad any) *cursor {
	raw = strings.TrimLeft(raw, ".")
	if raw == "" {
		return c
	}
	if key, rest, ok := c.writtenKey(raw); ok {
		return c.key(key).follow(rest, bad)
	}
	if raw[0] == '[' {
		return c.subscript(raw, bad)
	}
	if items, ok := c.value.([]any); ok {
		return c.anyItem(items, raw, bad)
	}
	name, rest := raw, ""
	if end := strings.IndexAny(raw, ".["); end >= 0 {
		name, rest = raw[:end], raw[end:]
	}
	if next := c.field(name); next != nil && (next.path[len(next.path)-1].Key == name || !c.isOpen()) {
		return next.follow(rest, bad)
	}
	if c.isOpen() {
		return c.key(name).follow(rest, bad)
	}
	if next := c.nearby(name); next != nil {
		return next.follow(rest, bad)
	}
	// The name is a struct that only the internal type has.
	return c.follow(rest, bad)
}

// writtenKey matches the longest written key at the start of raw, since keys may hold dots and brackets.
func (c *cursor) writtenKey(raw string) (key, rest string, ok bool) {
	fields, _ := c.value.(map[string]any)
	bracketed := raw[0] == '['
	for end := len(raw); end > 0 && len(fields) > 0; end-- {
		if end < len(raw) && raw[end] != '.' && raw[end] != '[' {
			continue
		}
		key = raw[:end]
		if bracketed && strings.HasSuffix(key, "]") {
			key = key[1 : end-1]
		}
		if _, ok := fields[key]; ok {
			return key, raw[end:], true
		}
	}
	return "", "", false
}

func (c *cursor) subscript(raw string, bad any) *cursor {
	inside, rest, _ := strings.Cut(raw[1:], "]")
	items, isList := c.value.([]any)
	if i, err := strconv.Atoi(inside); err == nil && (isList || c.atom.List != nil && c.atom.Map == nil) {
		return c.index(i).follow(rest, bad)
	}
	for i, item := range items {
		if item == inside || fieldpath.Text(item, "name") == inside {
			return c.index(i).follow(rest, bad)
		}
	}
	if c.isOpen() {
		return c.key(inside).follow(rest, bad)
	}
	if next := c.field(inside); next != nil {
		return next.follow(rest, bad)
	}
	return c.follow(rest, bad)
}

// anyItem follows a path that leaves out the index of a list.
func (c *cursor) anyItem(items []any, raw string, bad any) *cursor {
	var lacking []*cursor
	for i := range items {
		at := c.index(i).follow(raw, bad)
		if _, holds := find(at, bad); holds || len(items) == 1 {
			return at
		}
		if !at.written {
			lacking = append(lacking, at)
		}
	}
	if len(lacking) == 1 {
		return lacking[0]
	}
	return c
}

// nearby finds a field that the internal type keeps one level higher or lower.
func (c *cursor) nearby(name string) *cursor {
	candidates := []*cursor{c.field("metadata").field(name), c.field("spec").field(name), c.parent.field(name)}
	fields, _ := c.value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		candidates = append(candidates, c.key(key).field(name))
	}
	candidates = slices.DeleteFunc(candidates, func(c *cursor) bool { return c == nil })
	for _, candidate := range candidates {
		if candidate.written {
			return candidate
		}
	}
	if len(candidates) > 0 {
		return candidates[0]
	}
	return nil
}

// find returns the shallowest value or key at or below a place that is bad.
func find(at *cursor, bad any) (fieldpath.Path, bool) {
	if bad == nil || !at.written {
		return nil, false
	}
	var asValue, asKey []fieldpath.Path
	fieldpath.Walk(at.value, func(p fieldpath.Path, value any) bool {
		if same(value, bad) {
			asValue = append(asValue, p)
		} else if n := len(p); n > 0 && !p[n-1].IsIndex && p[n-1].Key == bad {
			asKey = append(asKey, p)
		}
		return true
	})
	found := append(asValue, asKey...)
	if len(found) == 0 {
		return nil, false
	}
	return at.path.Join(slices.MinFunc(found, func(a, b fieldpath.Path) int { return len(a) - len(b) })), true
}

// same reports whether a written scalar is the one that a validator quotes, which it may have
// rewritten if it is a quantity.
func same(value, bad any) bool {
	if !isScalar(value) || bad == nil {
		return false
	}
	text := fmt.Sprint(value)
	if text == fmt.Sprint(bad) {
		return true
	}
	quantity, err := resource.ParseQuantity(text)
	return err == nil && quantity.String() == bad
}
