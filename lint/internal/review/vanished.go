package review

import (
	"slices"

	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// A live XR may have an object that no compared XR has: it needs an environment, a required object,
// or a field that the change removes. That its key leaves the source still shows.

// addVanished records the keys that only the base spells out, and that were not compared.
func (c *comparison) addVanished(effects *Effects) {
	kept := slices.Concat(effects.baseKeys, c.head.Renderer.Reading().ResourceKeys(), []string{renderer.Any})
	for _, o := range c.head.Seen() {
		kept = append(kept, o.Key)
	}
	keys := slices.DeleteFunc(slices.Clone(c.old.Renderer.Reading().ResourceKeys()), func(key string) bool { return slices.Contains(kept, key) })
	if len(keys) == 0 {
		return
	}
	// Another format may have left the key to a step that is not run.
	if computesKeys(c.head) || c.old.Format != c.head.Format {
		effects.Uncompared = keys
		return
	}
	examples := c.baseObjects()
	shown := c.head.Seen()
	for _, key := range keys {
		i := slices.IndexFunc(examples, func(o *simulate.Object) bool { return o.Key == key })
		if i >= 0 && len(shown) > 0 {
			effects.Updates = append(effects.Updates, &Update{Old: examples[i], After: shown[0].Render})
		} else {
			effects.Vanished = append(effects.Vanished, key)
		}
	}
}

// computesKeys reports whether an API makes keys from its input. A step that is not run does not count.
func computesKeys(m *simulate.Module) bool {
	if m.Format == discover.CUEModule {
		return slices.Contains(m.Renderer.Reading().ResourceKeys(), renderer.Any)
	}
	_, isWritten := m.Renderer.Reading().KeyConditions(renderer.Any)
	return isWritten
}

// baseObjects returns what the base renders, for the XRs that the head rejects too.
func (c *comparison) baseObjects() []*simulate.Object {
	objects := c.old.Seen()
	if !c.apiBreaks {
		return objects
	}
	for _, one := range c.generated(c.old) {
		one.input.Spec, _ = admit(c.old, one.input) // it was generated to pass
		r := c.old.Reconcile(one.origin, one.input, one.cluster)
		if r.Err == nil && mayWait(r) {
			r, _ = c.statuses().Mature(r)
		}
		objects = append(objects, r.Objects()...)
	}
	return objects
}
