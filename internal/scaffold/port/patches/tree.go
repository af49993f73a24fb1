package patches

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/scaffold/cuetext"
)

// node is a part of an object that is being patched: a leaf, a struct or a list. It is never changed.
type node struct {
	leaf   *value
	fields map[string]*node
	// rest gives a struct its other fields. It is set where a patch writes into a map that another has copied.
	rest  *value
	items []*node
	// inBase is set for a struct or a list that is there even if it is empty.
	inBase bool
}

func fromData(data any) *node {
	switch data := data.(type) {
	case map[string]any:
		n := &node{fields: map[string]*node{}, inBase: true}
		for key, field := range data {
			n.fields[key] = fromData(field)
		}
		return n
	case []any:
		n := &node{items: []*node{}, inBase: true}
		for _, item := range data {
			n.items = append(n.items, fromData(item))
		}
		return n
	}
	return &node{leaf: new(constant(data))}
}

// update gives the new value at a path. old is nil where there is none.
type update func(old *node) (value, error)

// with returns a copy of a node, which may be nil, with the value at a path updated.
func (n *node) with(path fieldpath.Path, change update) (*node, error) {
	switch {
	case len(path) == 0:
		v, err := change(n)
		return &node{leaf: &v}, err
	case path[0].IsIndex:
		return n.withItem(path[0].Index, path[1:], change)
	}
	return n.withField(path[0].Key, path[1:], change)
}

func (n *node) withField(key string, below fieldpath.Path, change update) (*node, error) {
	copied := node{fields: map[string]*node{}}
	switch {
	case n == nil:
	case n.fields != nil:
		copied = *n
		copied.fields = maps.Clone(n.fields)
	case n.leaf != nil && n.leaf.mayBeMap():
		copied.rest = n.leaf
	default:
		return nil, fmt.Errorf("it writes the field %q into something that is not an object", key)
	}
	old := copied.fields[key]
	if old == nil && copied.rest != nil {
		old = &node{leaf: new(copied.rest.at(fieldpath.New(key)))}
	}
	var err error
	copied.fields[key], err = old.with(below, change)
	return &copied, err
}

func (n *node) withItem(index int, below fieldpath.Path, change update) (*node, error) {
	var copied node
	if n != nil {
		if n.items == nil {
			return nil, errors.New("it writes an item into something other than a list of the base")
		}
		copied = *n
	}
	if index > len(copied.items) {
		return nil, errors.New("it leaves a gap in a list")
	}
	copied.items = slices.Clone(copied.items)
	if index == len(copied.items) {
		copied.items = append(copied.items, nil)
	}
	var err error
	copied.items[index], err = copied.items[index].with(below, change)
	return &copied, err
}

// expand returns the paths that one with wildcards matches. As in the function, they have to exist.
func (n *node) expand(at, pattern fieldpath.Path) ([]fieldpath.Path, error) {
	if n == nil {
		return nil, nil
	}
	if n.when() != always || n.rest != nil || n.leaf != nil && len(pattern) > 0 {
		return nil, errors.New("what its wildcard matches depends on the XR")
	}
	if len(pattern) == 0 {
		return []fieldpath.Path{at}, nil
	}
	var paths []fieldpath.Path
	for _, step := range n.steps() {
		if pattern[0] != step && pattern[0].Key != "*" {
			continue
		}
		found, err := n.child(step).expand(at.Join(fieldpath.Path{step}), pattern[1:])
		if err != nil {
			return nil, err
		}
		paths = append(paths, found...)
	}
	return paths, nil
}

// leading are the fields that stand first in a struct, in this order.
var leading = []string{"apiVersion", "kind", "metadata", "name"}

// steps returns the way to each child.
func (n *node) steps() fieldpath.Path {
	rank := func(key string) int { return slices.Index(append(slices.Clip(leading), key), key) }
	steps := fieldpath.New(slices.SortedFunc(maps.Keys(n.fields), func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) })...)
	for i := range n.items {
		steps = append(steps, fieldpath.Step{Index: i, IsIndex: true})
	}
	return steps
}

func (n *node) child(step fieldpath.Step) *node {
	if step.IsIndex {
		return n.items[step.Index]
	}
	return n.fields[step.Key]
}

// when returns the condition under which the node is there.
func (n *node) when() string {
	if n.leaf != nil {
		return n.leaf.when
	}
	if n.inBase {
		return always
	}
	var conditions []string
	if n.rest != nil {
		conditions = append(conditions, n.rest.when)
	}
	for _, step := range n.steps() {
		conditions = append(conditions, n.child(step).when())
	}
	return anyOf(conditions...)
}

func (n *node) value() value {
	switch {
	case n.leaf != nil:
		return *n.leaf
	case n.fields != nil:
		return value{when: n.when(), expr: cuetext.Block(n.declarations("")), typ: object, flat: n.isFlat()}
	}
	var elements []string
	for _, item := range n.items {
		v := item.value()
		elements = append(elements, guarded(v.when, v.expr))
	}
	return value{when: n.when(), expr: cuetext.List(elements), typ: array}
}

func (n *node) isFlat() bool {
	for _, field := range n.fields {
		if field.leaf == nil || field.leaf.typ == object || field.leaf.typ == array {
			return false
		}
	}
	return n.rest == nil || n.rest.flat
}

// declarations returns the lines of a struct, each field behind some labels.
func (n *node) declarations(labels string) []string {
	var lines []string
	if n.rest != nil {
		var others []string
		for _, step := range n.steps() {
			others = append(others, "k != "+cuetext.Quote(step.Key))
		}
		lines = append(lines, guarded(n.rest.when, fmt.Sprintf("for k, v in %s if %s {(k): v}", n.rest.expr, strings.Join(others, " && "))))
	}
	for _, step := range n.steps() {
		field := n.child(step)
		label := labels + cuetext.Label(step.Key) + ": "
		if field.needsNoBraces() {
			lines = append(lines, field.declarations(label)...)
			continue
		}
		v := field.value()
		lines = append(lines, guarded(v.when, label+v.expr))
	}
	return lines
}

// needsNoBraces reports a struct that is there only when one of its fields is, or that has just one.
func (n *node) needsNoBraces() bool {
	if n.fields == nil || n.rest != nil {
		return false
	}
	return n.when() != always || len(n.fields) == 1 && n.child(n.steps()[0]).when() == always
}
