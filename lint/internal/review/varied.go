package review

import (
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// A few generated XRs cannot have every combination of values, and a changed condition may drop an
// object only for one. So the XRs that have most objects are tried again, with each value of the
// fields that the change tests in another way.

// maxWitnesses bounds the XRs that are varied.
const maxWitnesses = 2

// varied returns those variations, given the effects on each XR that was compared.
func (c *comparison) varied(compared []composite, effects []*Effects) []composite {
	limit := sampled[c.head.Search()]
	if limit == 0 {
		return nil
	}
	changed := c.retestedNames()
	if len(changed) == 0 {
		return nil
	}
	space := specgen.New(c.old.XRD.Spec, c.specOptions())
	var all []composite
	for _, witness := range c.witnesses(compared, effects) {
		row := space.Like(witness.input.Spec, 0)
		for _, f := range space.Fields {
			if f.Path == nil || !slices.Contains(changed, f.Name) {
				continue
			}
			for _, choice := range f.Choices {
				if choice != row.Of(f) && c.mayDecide(choice) {
					all = append(all, witness.withSpec(space.Spec(row.With(choice))))
				}
			}
		}
	}
	all = slices.DeleteFunc(c.stored(all), func(one composite) bool { return c.apiBreaks && !one.isValidFor(c.head) })
	return all[:min(len(all), maxWitnesses*limit)]
}

// retestedNames returns the names of the fields that the two sides branch on in different ways.
func (c *comparison) retestedNames() []string {
	both := c.hints()
	if both == nil {
		return nil
	}
	old, head := c.old.Renderer.Reading().Hints(), c.head.Renderer.Reading().Hints()
	var names []string
	for name, hint := range both.ByName {
		if hint.Branches && !reflect.DeepEqual(old.Of(name), head.Of(name)) {
			names = append(names, name)
		}
	}
	return names
}

// mayDecide leaves out the free text that no condition names.
func (c *comparison) mayDecide(choice *specgen.Choice) bool {
	text, isText := choice.Value.(string)
	isFree := isText && len(choice.Field.Schema.Enum) == 0 && !slices.Contains(c.hints().Of(choice.Field.Name).Texts, text)
	return !choice.Hostile() && !isFree
}

// witnesses picks XRs that between them have most of the base's keys.
func (c *comparison) witnesses(compared []composite, effects []*Effects) []composite {
	spelled := c.old.Renderer.Reading().ResourceKeys()
	// All that loops make counts as one key, or a long list would outweigh the rest.
	spelledOf := func(one *Effects) []string {
		keys := slices.Clone(one.baseKeys)
		for i, key := range keys {
			if !slices.Contains(spelled, key) {
				keys[i] = renderer.Any
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(keys)))
	}
	var picked []composite
	covered := map[string]bool{}
	for range maxWitnesses {
		best, bestCount := -1, 0
		for i, one := range effects {
			if one == nil {
				continue
			}
			count := len(slices.DeleteFunc(spelledOf(one), func(key string) bool { return covered[key] }))
			if count > bestCount {
				best, bestCount = i, count
			}
		}
		if best < 0 {
			break
		}
		for _, key := range spelledOf(effects[best]) {
			covered[key] = true
		}
		picked = append(picked, compared[best])
	}
	return picked
}
