package compat

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

// field is one that only one side declares.
type field struct {
	path     fieldpath.Path
	schema   props
	required bool
}

func (f field) parent() fieldpath.Path { return f.path[:len(f.path)-1] }

func (f field) key() string { return f.path[len(f.path)-1].Key }

// withNested returns the field and all those in it.
func (f field) withNested() []field {
	all := []field{f}
	for _, key := range slices.Sorted(maps.Keys(f.schema.Properties)) {
		all = append(all, field{path: f.path.Key(key), schema: f.schema.Properties[key]}.withNested()...)
	}
	return all
}

// pairRenames reports the fields that came and went. One that seems to have a new name is a
// single difference, on that name.
func (c *comparison) pairRenames() {
	type pair struct{ from, to, likeness int }
	var successors []field
	for _, f := range c.added {
		successors = append(successors, f.withNested()...)
	}
	var pairs []pair
	for i, gone := range c.removed {
		for j, come := range successors {
			if n := likeness(gone, come); n > 0 {
				pairs = append(pairs, pair{i, j, n})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return b.likeness - a.likeness })
	renamed, taken := map[int]fieldpath.Path{}, map[int]bool{}
	for _, p := range pairs {
		if renamed[p.from] == nil && !taken[p.to] {
			renamed[p.from], taken[p.to] = successors[p.to].path, true
		}
	}
	const effect = "so an XR that sets it can no longer be applied, and its stored value is dropped"
	for i, gone := range c.removed {
		if to := renamed[i]; to != nil {
			c.addAt(c.to.Place(to), Invalid, name(gone.path), "seems to be renamed to %s, %s", name(to), effect)
		} else {
			c.addOn(gone.parent(), Invalid, gone.path, "is removed, %s", effect)
		}
	}
	targets := slices.Collect(maps.Values(renamed))
	for _, come := range c.added {
		switch {
		case slices.ContainsFunc(targets, func(to fieldpath.Path) bool { return to.HasPrefix(come.path) }):
		case come.required:
			c.add(Invalid, come.path, "is new and required, so no existing XR that lacks it is valid")
		case come.schema.Default != nil:
			c.add(Compatible, come.path, "is new, and defaults to %s", defaultOf(come.schema))
		default:
			c.add(Compatible, come.path, "is new and optional")
		}
	}
}

// likeness is above zero where come may be what became of gone.
func likeness(gone, come field) (n int) {
	a, b := strings.ToLower(gone.key()), strings.ToLower(come.key())
	sibling := slices.Equal(gone.parent(), come.parent())
	switch {
	case a == b:
		n += 8
	case sibling && (strings.Contains(a, b) || strings.Contains(b, a) || suggest.Closest(a, []string{b}) != ""):
		n += 4
	}
	gone.schema.Description = come.schema.Description
	switch {
	case reflect.DeepEqual(gone.schema, come.schema) && (sibling || n > 0):
		n += 3
	case sibling && gone.schema.Type == come.schema.Type:
		n++
	}
	return n
}
