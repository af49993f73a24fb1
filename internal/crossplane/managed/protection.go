package managed

import (
	"regexp"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
)

var (
	// guards matches the names that providers give to what keeps a resource from being deleted.
	guards = regexp.MustCompile(`(?i)^(enable)?(deletion|delete|termination|purge)Protection(Enabled)?$|^disableApiTermination$`)
	// hazards matches those that let a deletion take data with it.
	hazards = regexp.MustCompile(`^(forceDestroy|forceDelete|skipFinalSnapshot|skipFinalBackup)$`)
)

func (c *comparison) protection() {
	old := c.old.Value.(renderer.Object)
	updated := c.updated.Value.(renderer.Object)
	if Orphans(old) && !Orphans(updated) {
		key := "managementPolicies"
		if slices.Equal(PoliciesOf(old), PoliciesOf(updated)) {
			key = "deletionPolicy"
		}
		c.add(Field{Effect: Unprotects}, c.old.Get("spec", key), c.updated.Get("spec", key))
	}
	if !Orphans(updated) {
		c.switches(nil, c.old.Get("spec", "forProvider"), c.updated.Get("spec", "forProvider"))
	}
}

// switches compares the guards and hazards of two blocks below spec.forProvider.
func (c *comparison) switches(keys []string, oldBlock, newBlock fieldpath.Field) {
	names := slices.Concat(oldBlock.Keys(), newBlock.Keys())
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		path := append(slices.Clip(keys), name)
		old := oldBlock.Get(name)
		updated := newBlock.Get(name)
		isOn := func(f fieldpath.Field) bool {
			return f.Value == true || f.Value == "ACTIVE" || f.Value == nil && c.isDefault(path, true)
		}
		switch {
		case freeForm(name):
		case guards.MatchString(name) && isOn(old) && !isOn(updated), hazards.MatchString(name) && !isOn(old) && isOn(updated):
			c.add(Field{Effect: Unprotects}, old, updated)
		default:
			for _, pair := range pairBlocks(old, updated) {
				c.switches(path, pair[0], pair[1])
			}
		}
	}
}

// freeForm reports whether a field holds a wrapped manifest, a chart's values or tags, which follow no provider's conventions.
func freeForm(name string) bool {
	return slices.Contains([]string{"manifest", "values", "vars", "varmap", "tags", "labels"}, name)
}

func (c *comparison) connectionSecret() {
	for _, key := range []string{"name", "namespace"} {
		old := c.old.Get("spec", "writeConnectionSecretToRef", key)
		updated := c.updated.Get("spec", "writeConnectionSecretToRef", key)
		if old.Text() != "" && old.Text() != updated.Text() {
			c.add(Field{Effect: MovesSecret}, old, updated)
			return
		}
	}
}
