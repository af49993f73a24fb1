package gotemplate

import (
	"maps"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/renderer"
)

// ref is a path of the request, with refSeparator before each key. The empty ref is the whole request.
type ref string

const (
	refSeparator = "\x1f"
	// maxAliases bounds the paths that one value is followed along.
	maxAliases = 24
)

func refTo(keys ...string) ref {
	var r ref
	for _, key := range keys {
		r = r.key(key)
	}
	return r
}

func (r ref) key(key string) ref {
	// The request has the same objects under both names.
	if r == "" && key == "extraResources" {
		key = "requiredResources"
	}
	return r + refSeparator + ref(key)
}

func (r ref) path() []string { return strings.Split(string(r), refSeparator)[1:] }

// refs is a sorted set. It is never changed.
type refs []ref

func (a refs) with(b refs) refs {
	if len(a) == 0 {
		return b
	}
	if !slices.ContainsFunc(b, func(r ref) bool { return !a.has(r) }) {
		return a
	}
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

func (a refs) has(r ref) bool {
	_, found := slices.BinarySearch(a, r)
	return found
}

func (a refs) paths() [][]string {
	paths := make([][]string, len(a))
	for i, r := range a {
		paths[i] = r.path()
	}
	return paths
}

// value is all that an expression may be, as far as the template's text tells.
type value struct {
	// is holds the parts of the request that it may be, and from those that it may be computed from.
	is, from refs
	// fields holds what a dict or a list was built from. Items are under renderer.Any.
	fields map[string]value
	// texts and numbers are the literals that it may be.
	texts   []string
	numbers []float64
	// isTrue is set for the literal true itself.
	isTrue bool
	// tests make it true, where it is the result of a comparison or the like.
	tests renderer.Guard
	// computed is set where it may be something else than all of these.
	computed bool
}

// join returns what is either value.
func (v value) join(other value) value {
	v.is = v.is.with(other.is)
	v.from = v.from.with(other.from)
	v.texts = union(v.texts, other.texts)
	v.numbers = union(v.numbers, other.numbers)
	v.computed = v.computed || other.computed
	v.isTrue = false
	if len(other.fields) > 0 {
		fields := maps.Clone(other.fields)
		for key, field := range v.fields {
			fields[key] = field.join(fields[key])
		}
		v.fields = fields
	}
	if len(v.is) > maxAliases {
		return computedFrom(v)
	}
	return v
}

func union[T comparable](a, b []T) []T {
	a = slices.Clip(a)
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(a, item)
		}
	}
	return a
}

// get returns a field of the value. With renderer.Any it is any field or item.
func (v value) get(key string) value {
	field := value{from: v.from, computed: v.computed}
	for _, r := range v.is {
		field.is = field.is.with(refs{r.key(key)})
	}
	for _, name := range slices.Sorted(maps.Keys(v.fields)) {
		if name == key || name == renderer.Any || key == renderer.Any {
			field = field.join(v.fields[name])
		}
	}
	return field
}

// reads returns all that the value depends on.
func (v value) reads() refs {
	all := v.is.with(v.from)
	for _, field := range v.fields {
		all = all.with(field.reads())
	}
	return all
}

// asKey returns the value as the key of a lookup: its text if that is fixed, else renderer.Any.
func (v value) asKey() string {
	if len(v.texts) == 1 && len(v.is)+len(v.from) == 0 && !v.computed {
		return v.texts[0]
	}
	return renderer.Any
}

// under returns the value, as one that other parts of the request have a say in.
func (v value) under(control refs) value {
	v.from = v.from.with(control)
	return v
}

func computedFrom(values ...value) value {
	result := value{computed: true}
	for _, v := range values {
		result.from = result.from.with(v.reads())
	}
	return result
}

func either(values ...value) value {
	var result value
	for _, v := range values {
		result = result.join(v)
	}
	return result
}

func holding(key string, field value) value { return value{fields: map[string]value{key: field}} }
