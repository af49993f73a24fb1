package lifecycle

import (
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// fullSpec returns a spec with every field set, every switch on, and two items in each list.
// The fields at the paths in except stay as empty as they can be.
func fullSpec(space *specgen.Space, except []fieldpath.Path) renderer.Object {
	row := space.Base()
	for _, f := range space.Fields {
		if f.Path == nil || slices.ContainsFunc(except, f.Path.HasPrefix) {
			continue
		}
		if c := fullestChoice(f); c != nil {
			row = row.With(c)
		}
	}
	return space.Spec(row)
}

func fullestChoice(f *specgen.Field) *specgen.Choice {
	var best *specgen.Choice
	rank := func(c *specgen.Choice) int {
		switch {
		case c == nil || c.Hostile():
			return 0
		case c.Kind == specgen.Present || c.Kind == specgen.Items && c.Count == 2 || c.Value == true:
			return 3
		case c.Kind == specgen.Items && c.Count == 1:
			return 2
		case isPlainValue(c) && f.Default == nil:
			return 1
		}
		return 0
	}
	for _, c := range f.Choices {
		if rank(c) > rank(best) {
			best = c
		}
	}
	return best
}

func isPlainValue(c *specgen.Choice) bool {
	isValue := c.Kind == specgen.Literal || c.Kind == specgen.Number || c.Kind == specgen.Text
	return isValue && !c.Hostile() && c.Value != "" && c.Value != int64(0)
}
