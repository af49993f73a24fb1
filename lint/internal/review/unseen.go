package review

import (
	"slices"
	"sync"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// A live XR may have an object that no compared XR has: it needs an environment, a required object,
// or a value that the change rejects. What becomes of its key in the source still shows.

// addUnseen records what happens to the keys that the base spells out, and that were not compared.
func (c *comparison) addUnseen(effects *Effects) {
	old, head := c.old.Renderer.Reading(), c.head.Renderer.Reading()
	shown := c.head.Seen()
	examples := sync.OnceValue(c.baseObjects)
	for _, key := range old.ResourceKeys() {
		if key == renderer.Any || slices.Contains(effects.baseKeys, key) {
			continue
		}
		hasKey := func(o *simulate.Object) bool { return o.Key == key }
		was, _ := old.KeyConditions(key)
		is, isWritten := head.KeyConditions(key)
		if isWritten || slices.ContainsFunc(shown, hasKey) {
			if !containsAll(was, is) || !containsAll(is, was) {
				effects.Uncompared = append(effects.Uncompared, key)
			}
			continue
		}
		// A loop may have taken the key over, and another format may have left it to a step that is not run.
		computed, computesKeys := head.KeyConditions(renderer.Any)
		if computesKeys && containsAll(computed, was) || c.old.Format != c.head.Format {
			effects.Uncompared = append(effects.Uncompared, key)
			continue
		}
		i := slices.IndexFunc(examples(), hasKey)
		switch {
		case i >= 0 && len(shown) > 0:
			effects.Updates = append(effects.Updates, &Update{Old: examples()[i], After: shown[0].Render})
		case i < 0 && len(was) == 0 && effects.hasFullRender:
			// No input is seen to decide on it, and one XR lacks it, so it looks like dead code.
			effects.Uncompared = append(effects.Uncompared, key)
		default:
			effects.Vanished = append(effects.Vanished, key)
		}
	}
}

func containsAll(all, some []string) bool {
	return !slices.ContainsFunc(some, func(one string) bool { return !slices.Contains(all, one) })
}

// baseObjects returns what the base renders, for the XRs that the head rejects too.
func (c *comparison) baseObjects() []*simulate.Object {
	objects := c.old.Seen()
	for _, one := range c.outdated() {
		r := c.old.Reconcile(one.origin, one.input, one.cluster)
		if r.Err == nil && mayWait(r) {
			r, _ = c.statuses().Mature(r)
		}
		objects = append(objects, r.Objects()...)
	}
	return objects
}
