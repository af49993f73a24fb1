package search

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/generate"
	"github.com/cuegate/cuegate/internal/stage"
)

// collisions finds the one value in thousands that clashes with another. It looks where a spec's
// value lands in a render, and proposes those that stand beside it: in the same list, as keys of
// the same map, or as names of the same kind. That works through any helper or library.
type collisions struct {
	waiting  []generate.Row
	proposed map[proposal]bool
	perField map[*generate.Field]int
}

type proposal struct {
	field *generate.Field
	value any
}

// mostPerField keeps one long list from using up the budget.
const mostPerField = 8

func (c *collisions) note(row generate.Row, r *stage.Render) {
	if c.proposed == nil {
		c.proposed, c.perField = map[proposal]bool{}, map[*generate.Field]int{}
	}
	leaves := slices.DeleteFunc(row.Leaves(), func(leaf generate.Leaf) bool {
		f := leaf.Choice.Field
		return len(f.Schema.Enum) > 0 || f.Schema.Type == "boolean" || !isScalar(leaf.Value) || c.perField[f] >= mostPerField ||
			// A second member is another generated value, and Repeated has tried that clash.
			slices.ContainsFunc(row.Active(), func(around *generate.Choice) bool { return around.Count > 1 && f.Below(around.Field) })
	})
	if len(leaves) == 0 {
		return
	}
	for _, group := range neighbours(r) {
		for _, leaf := range leaves {
			for _, value := range clashing(leaf.Value, group) {
				f := leaf.Choice.Field
				if p := (proposal{f, value}); !c.proposed[p] && c.perField[f] < mostPerField {
					if c.proposed[p] = true; f.Admits(value) {
						c.perField[f]++
						c.waiting = append(c.waiting, row.With(f.Exact(value)))
					}
				}
			}
		}
	}
}

// clashing returns the values that would turn a member of the group that holds own into another.
func clashing(own any, group []any) (values []any) {
	text := fmt.Sprint(own)
	_, isText := own.(string)
	for _, member := range group {
		before, after, found := strings.Cut(fmt.Sprint(member), text)
		// A short value is found by chance within others.
		if !found || text == "" || len(text) < 3 && before+after != "" {
			continue
		}
		for _, other := range group {
			rest, hasPrefix := strings.CutPrefix(fmt.Sprint(other), before)
			rest, hasSuffix := strings.CutSuffix(rest, after)
			if !hasPrefix || !hasSuffix || rest == text {
				continue
			}
			if n, err := strconv.ParseInt(rest, 10, 64); isText {
				values = append(values, rest)
			} else if err == nil {
				values = append(values, n)
			}
		}
		return values
	}
	return nil
}

// identifying are the fields by which the items of a list usually have to differ.
func identifying(key string) bool {
	key = strings.ToLower(key)
	return slices.ContainsFunc([]string{"name", "port", "path", "key", "host", "id", "ip", "type"}, func(end string) bool { return strings.HasSuffix(key, end) })
}

// neighbours returns the groups of values in a render that may have to differ from each other.
func neighbours(r *stage.Render) (groups [][]any) {
	add := func(group []any) {
		if len(group) > 1 {
			groups = append(groups, group)
		}
	}
	var visit func(value any, isMap bool)
	visit = func(value any, isMap bool) {
		switch value := value.(type) {
		case engine.Object:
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
				if visit(item, false); isScalar(item) {
					scalars = append(scalars, item)
				}
				fields, _ := item.(engine.Object)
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
	fields, _ := value.(engine.Object)
	return !slices.ContainsFunc(slices.Collect(maps.Values(fields)), func(field any) bool { return !isScalar(field) })
}

// tryCollisions renders the rows that were proposed, until the limit is reached.
func (s *searcher) tryCollisions(limit int) {
	for len(s.collisions.waiting) > 0 && s.within(limit) {
		var all []input
		for ; len(all) < batch && len(s.collisions.waiting) > 0; s.collisions.waiting = s.collisions.waiting[1:] {
			all = append(all, input{row: s.collisions.waiting[0]})
		}
		s.tryAll(all)
		s.explainRest()
	}
}
