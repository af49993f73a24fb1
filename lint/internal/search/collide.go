package search

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// collisions finds the one value in thousands that clashes with another. It looks where a spec's
// value lands in a render, and proposes those that stand beside it: in the same list, as keys of
// the same map, or as names of the same kind. That works through any helper or library.
type collisions struct {
	hints    *renderer.Hints
	waiting  []specgen.Row
	proposed map[proposal]bool
	perField map[*specgen.Field]int
}

type proposal struct {
	field *specgen.Field
	value any
}

// These keep a long list, or a wide schema, from using up the budget.
const (
	maxPerField = 8
	maxLeaves   = 200
	maxMembers  = 200
)

func (c *collisions) note(row specgen.Row, r *simulate.Render) {
	several := slices.DeleteFunc(row.Active(), func(around *specgen.Choice) bool { return around.Count < 2 })
	leaves := slices.DeleteFunc(row.Leaves(), func(leaf specgen.Leaf) bool {
		f := leaf.Choice.Field
		return len(f.Schema.Enum) > 0 || f.Schema.Type == "boolean" || !isScalar(leaf.Value) || c.perField[f] >= maxPerField ||
			// A second member is another generated value, and Repeated has tried that clash.
			slices.ContainsFunc(several, func(around *specgen.Choice) bool { return f.Below(around.Field) })
	})
	if len(leaves) == 0 {
		return
	}
	groups := neighbours(r)
	for _, leaf := range leaves[:min(maxLeaves, len(leaves))] {
		f := leaf.Choice.Field
		for _, value := range c.clashing(leaf, groups) {
			p := proposal{f, value}
			if c.proposed[p] || c.perField[f] >= maxPerField {
				continue
			}
			c.proposed[p] = true
			if f.Admits(value) {
				c.perField[f]++
				c.waiting = append(c.waiting, row.With(f.Exact(value)))
			}
		}
	}
}

// clashing returns the values with which a leaf would land on one of its neighbours.
func (c *collisions) clashing(leaf specgen.Leaf, groups [][]string) (values []any) {
	if text, ok := leaf.Value.(string); ok {
		for _, other := range beside(text, groups) {
			values = append(values, other)
		}
	}
	own, ok := leaf.Value.(int64)
	if !ok {
		return values
	}
	// A number may land with a constant added, as the port after another does.
	offsets := []int64{0}
	for _, n := range c.hints.Of(leaf.Choice.Field.Name).Numbers {
		offsets = append(offsets, int64(n), -int64(n))
	}
	for _, offset := range offsets {
		for _, other := range beside(strconv.FormatInt(own+offset, 10), groups) {
			if n, err := strconv.ParseInt(other, 10, 64); err == nil && !slices.Contains(offsets, n-own) {
				values = append(values, n-offset)
			}
		}
	}
	return values
}

// beside returns what would have to stand for text, in a member of a group, to make it another member.
func beside(text string, groups [][]string) (others []string) {
	for _, group := range groups {
		// A short text is found by chance within others.
		i := slices.IndexFunc(group, func(member string) bool { return member == text || len(text) > 2 && strings.Contains(member, text) })
		if i < 0 {
			continue
		}
		before, after, _ := strings.Cut(group[i], text)
		for _, member := range group {
			rest, hasPrefix := strings.CutPrefix(member, before)
			if rest, hasSuffix := strings.CutSuffix(rest, after); hasPrefix && hasSuffix && rest != text {
				others = append(others, rest)
			}
		}
	}
	return others
}

// identifying are the fields by which the items of a list usually have to differ.
func identifying(key string) bool {
	key = strings.ToLower(key)
	return slices.ContainsFunc([]string{"name", "port", "path", "key", "host", "id", "ip", "type"}, func(end string) bool { return strings.HasSuffix(key, end) })
}

// neighbours returns the groups of values in a render that may have to differ from each other.
func neighbours(r *simulate.Render) (groups [][]string) {
	add := func(members []any) {
		var group []string
		for _, member := range members[:min(maxMembers, len(members))] {
			group = append(group, fmt.Sprint(member))
		}
		if len(group) > 1 {
			groups = append(groups, group)
		}
	}
	var visit func(value any, isMap bool)
	visit = func(value any, isMap bool) {
		switch value := value.(type) {
		case renderer.Object:
			var keys []any
			for _, key := range slices.Sorted(maps.Keys(value)) {
				visit(value[key], !isScalar(value[key]) && allScalar(value[key]))
				keys = append(keys, key)
			}
			if isMap {
				add(keys)
			}
		case []any:
			var scalars []any
			columns := map[string][]any{}
			for _, item := range value {
				visit(item, false)
				if isScalar(item) {
					scalars = append(scalars, item)
				}
				fields, _ := item.(renderer.Object)
				for key, field := range fields {
					if identifying(key) && isScalar(field) {
						columns[key] = append(columns[key], field)
					}
				}
			}
			add(scalars)
			for _, key := range slices.Sorted(maps.Keys(columns)) {
				add(columns[key])
			}
		}
	}
	var keys []any
	names := map[string][]any{}
	for _, o := range r.Objects() {
		keys, names[o.GroupKind.String()] = append(keys, o.Key), append(names[o.GroupKind.String()], o.Name())
		visit(o.Body, false)
	}
	add(keys)
	for _, kind := range slices.Sorted(maps.Keys(names)) {
		add(names[kind])
	}
	return groups
}

func allScalar(value any) bool {
	fields, _ := value.(renderer.Object)
	return !slices.ContainsFunc(slices.Collect(maps.Values(fields)), func(field any) bool { return !isScalar(field) })
}

// tryCollisions renders the rows that were proposed, until the limit is reached.
func (s *searcher) tryCollisions(limit int) {
	for len(s.collisions.waiting) > 0 && s.within(limit) {
		var all []input
		count := min(s.budget.batch, len(s.collisions.waiting))
		for _, row := range s.collisions.waiting[:count] {
			all = append(all, input{row: row})
		}
		s.collisions.waiting = s.collisions.waiting[count:]
		s.tryAll(all)
		s.explainRest()
	}
}
