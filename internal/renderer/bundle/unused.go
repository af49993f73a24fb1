package bundle

import (
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Consumers returns the steps whose input refers to a stanza, or to a part of it.
func (c *Conversion) Consumers(stanza string) []string { return c.consumers(fieldpath.New(stanza)) }

func (c *Conversion) consumers(part fieldpath.Path) []string {
	return slices.DeleteFunc(sortedKeys(c.used), func(step string) bool {
		return !slices.ContainsFunc(c.used[step], func(used fieldpath.Path) bool { return used.HasPrefix(part) || part.HasPrefix(used) })
	})
}

// checkUnused reports what the bundle says and the Composition does not.
func (c *Conversion) checkUnused() {
	if c.Unavailable != nil && len(c.Placeholders) > 0 {
		return
	}
	c.unused(credentialsPath)
	c.unused(plansPath)
	// The warning on a placeholder covers what its step would read.
	if c.Renderer != nil && !slices.Contains(c.Placeholders, Provisioning) && !c.unused(rendererPath) {
		c.unused(rendererPath.Key(c.Renderer.body()))
		c.unused(mappingsPath)
	}
	for _, step := range c.Pipeline {
		if step.builtIn() && !c.isPlaceholder(step) {
			for _, name := range fieldNames(step.settings) {
				c.unused(step.at.Key(name))
			}
		}
	}
}

func (c *Conversion) unused(part fieldpath.Path) bool {
	if isEmpty(c.value(part)) || len(c.consumers(part)) > 0 {
		return false
	}
	c.problems.add(Unused, c.doc.KeyPlace(part), "no step consumes %s, so it has no effect on the Composition", part).Part = part
	return true
}

func isEmpty(value any) bool {
	fields, isMap := value.(tree)
	items, isList := value.([]any)
	return value == nil || isMap && len(fields) == 0 || isList && len(items) == 0
}
