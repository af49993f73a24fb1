package parity

import (
	"maps"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
)

// shrinkBudget bounds the reconciles that all shrinking makes. Past it, a difference keeps the smallest spec so far.
const shrinkBudget = 3000

// shrink leaves out of a difference's spec all that the difference does not need.
func (c *comparison) shrink(d *Difference) *Difference {
	if d.trial.thorough {
		quick := d.trial
		quick.thorough = false
		if again := c.reproduce(d, quick); again != nil {
			d = again
		}
	}
	// Leaving a part out keeps the paths before it, so one pass tries each part, larger ones first.
	for next := 0; c.shrinksLeft > 0; {
		parts := partsOf(d.trial.input.Spec)
		if next >= len(parts) {
			break
		}
		smaller := d.trial
		smaller.origin.Generated = true
		smaller.input.Spec = without(d.trial.input.Spec, parts[next]).(renderer.Object)
		if again := c.reproduce(d, smaller); again != nil {
			d = again
		} else {
			next++
		}
	}
	return d
}

// reproduce returns a difference as another trial shows it, or nil.
func (c *comparison) reproduce(d *Difference, t trial) *Difference {
	o := c.shrunk.Get(t.key(), func() *outcome {
		o := c.run(t)
		c.shrinksLeft -= o.reconciles
		return o
	})
	again := o.found[d.identity()]
	if again == nil || d.Live && !again.Live {
		return nil
	}
	return again
}

func partsOf(spec renderer.Object) []fieldpath.Path {
	var parts []fieldpath.Path
	fieldpath.Walk(spec, func(at fieldpath.Path, _ any) bool {
		parts = append(parts, at)
		return true
	})
	return parts[1:]
}

// without returns a copy of a document that lacks the value at a path.
func without(doc any, path fieldpath.Path) any {
	step := path[0]
	if step.IsIndex {
		items := slices.Clone(doc.([]any))
		if len(path) == 1 {
			return slices.Delete(items, step.Index, step.Index+1)
		}
		items[step.Index] = without(items[step.Index], path[1:])
		return items
	}
	fields := maps.Clone(doc.(renderer.Object))
	if len(path) == 1 {
		delete(fields, step.Key)
	} else {
		fields[step.Key] = without(fields[step.Key], path[1:])
	}
	return fields
}
