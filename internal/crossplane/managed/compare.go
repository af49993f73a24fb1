package managed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Change is one difference between two forms of a managed resource that is more than an update.
type Change struct {
	Field
	// Path is the field in the new form. It may be absent there.
	Path fieldpath.Path
	// Old and New are nil where the field is unset.
	Old, New any
}

// Compare lists what applying updated over a live resource, which was made from old, does to it.
// The two may be of different versions of the kind; k is that of updated.
func (k Kind) Compare(old, updated renderer.Object) []Change {
	c := &comparison{Kind: k, old: fieldpath.Root(old), updated: fieldpath.Root(updated)}
	// Nothing is left behind by a resource that was only observed, or that still is.
	if writes(PoliciesOf(old)) && writes(PoliciesOf(updated)) {
		c.externalName()
		c.providerConfig()
		c.fields(nil, c.old.Get("spec", "forProvider"), c.updated.Get("spec", "forProvider"))
	}
	c.protection()
	c.connectionSecret()
	return c.found
}

func writes(p Policies) bool { return p.Allow(Create) || p.Allow(Update) || p.Allow(Delete) }

type comparison struct {
	Kind
	old, updated fieldpath.Field
	found        []Change
}

func (c *comparison) add(field Field, old, updated fieldpath.Field) {
	c.found = append(c.found, Change{Field: field, Path: updated.Path, Old: old.Value, New: updated.Value})
}

func (c *comparison) externalName() {
	old := c.old.Get(keysOf(ExternalNamePath)...)
	updated := c.updated.Get(keysOf(ExternalNamePath)...)
	// With no annotation, the object's name serves, or an ID that the cloud assigns.
	name := c.old.Text("metadata", "name")
	if cmp.Or(old.Text(), name) == cmp.Or(updated.Text(), name) {
		return
	}
	// Some kinds take their name from a field. Writing that down as the external name changes nothing.
	parameters := c.old.Get("spec", "forProvider")
	pins := slices.ContainsFunc(parameters.Keys(), func(key string) bool { return parameters.Text(key) == updated.Text() })
	if old.Text() != "" || !pins {
		c.add(Field{Effect: Strands}, old, updated)
	}
}

func (c *comparison) providerConfig() {
	defaults := map[string]string{"name": "default", "kind": "ClusterProviderConfig"}
	for _, key := range []string{"name", "kind"} {
		old := c.old.Get("spec", "providerConfigRef", key)
		updated := c.updated.Get("spec", "providerConfigRef", key)
		old.Value = cmp.Or(old.Text(), defaults[key])
		updated.Value = cmp.Or(updated.Text(), defaults[key])
		if old.Value != updated.Value {
			c.add(Field{Effect: Strands}, old, updated)
			return
		}
	}
}

// fields compares two blocks below spec.forProvider.
func (c *comparison) fields(keys []string, old, updated fieldpath.Field) {
	names := slices.Concat(old.Keys(), updated.Keys(), c.referenced(keys, updated))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		path := append(slices.Clip(keys), name)
		if !referenceName.MatchString(name) {
			c.field(path, old, updated)
		}
	}
}

// field compares one field of two blocks.
func (c *comparison) field(keys []string, oldBlock, newBlock fieldpath.Field) {
	name := keys[len(keys)-1]
	old := oldBlock.Get(name)
	updated := newBlock.Get(name)
	field := cmp.Or(c.lowering(keys, old.Value, updated.Value), c.Field(keys))
	if field.Effect == NeedsReplacement && !PoliciesOf(c.updated.Value.(renderer.Object)).Allow(Update) {
		field = Field{}
	}
	parent := keys[:len(keys)-1]
	wasFilled := slices.Contains(c.referenced(parent, oldBlock), name) || hasInitial(c.old, keys)
	isFilled := slices.Contains(c.referenced(parent, newBlock), name) || hasInitial(c.updated, keys)

	switch {
	case field.Effect == Updates:
	case old.Value == nil && wasFilled, updated.Value == nil && isFilled && old.Value != nil:
		return // the value is one that only the cluster knows, and a provider keeps what it has resolved
	case old.Value == nil && updated.Value == nil:
		if references := c.referenceTo(keys, newBlock); len(references) > 0 {
			field.Sometimes = true // it may resolve to what the resource has
			c.add(field, old, references[0])
		}
		return
	case old.Value == nil:
		if !c.isDefault(keys, updated.Value) {
			// An unset identity comes from the provider's configuration, which may well say the same.
			field.Sometimes = field.Sometimes || field.Effect == Strands
			c.add(field, old, updated)
		}
		return
	case updated.Value == nil:
		if !c.isDefault(keys, old.Value) {
			field.Sometimes = true // the provider may fill the old value in again
			c.add(field, old, updated)
		}
		return
	case field.Whole || len(blocks(updated)) == 0:
		if !equal(name, old.Value, updated.Value) {
			c.add(field, old, updated)
		}
		return
	case len(blocks(old)) != len(blocks(updated)):
		c.add(field, old, updated)
		return
	}
	for _, pair := range pairBlocks(old, updated) {
		c.fields(keys, pair[0], pair[1])
	}
}

// hasInitial reports whether spec.initProvider sets a field.
func hasInitial(body fieldpath.Field, keys []string) bool {
	return body.Get("spec", "initProvider").Get(keys...).Value != nil
}

// blocks returns a struct as a list of one, which is how an older version of the kind may have it.
func blocks(f fieldpath.Field) []fieldpath.Field {
	if _, isStruct := f.Value.(renderer.Object); isStruct {
		return []fieldpath.Field{f}
	}
	return slices.DeleteFunc(f.Items(), func(item fieldpath.Field) bool {
		_, isStruct := item.Value.(renderer.Object)
		return !isStruct
	})
}

// pairBlocks pairs the blocks of two lists that differ: by name where they have one, else in order
// if as many are left on both sides.
func pairBlocks(old, updated fieldpath.Field) [][2]fieldpath.Field {
	was := blocks(old)
	// A block that only one side has is compared with an empty one.
	if is := blocks(updated); old.Value == nil && len(is) == 1 {
		return [][2]fieldpath.Field{{old, is[0]}}
	}
	if updated.Value == nil && len(was) == 1 {
		return [][2]fieldpath.Field{{was[0], updated}}
	}
	var pairs [][2]fieldpath.Field
	var unpaired []fieldpath.Field
	for _, block := range blocks(updated) {
		i := slices.IndexFunc(was, func(other fieldpath.Field) bool {
			return equal("", other.Value, block.Value) || block.Text("name") != "" && block.Text("name") == other.Text("name")
		})
		if i < 0 {
			unpaired = append(unpaired, block)
			continue
		}
		pairs = append(pairs, [2]fieldpath.Field{was[i], block})
		was = slices.Delete(was, i, i+1)
	}
	if len(was) == len(unpaired) {
		for i, block := range unpaired {
			pairs = append(pairs, [2]fieldpath.Field{was[i], block})
		}
	}
	return pairs
}

// equal compares two values as a provider would.
func equal(name string, a, b any) bool {
	if name == "location" { // Azure takes "West Europe" for "westeurope", and Google "eu" for "EU"
		squeeze := func(value any) string { return strings.ReplaceAll(fmt.Sprint(value), " ", "") }
		return strings.EqualFold(squeeze(a), squeeze(b))
	}
	return canonical(a) == canonical(b)
}

// canonical prints a value without the order of its lists, most of which are sets to a provider.
// A list of one prints as its item.
func canonical(value any) string {
	var parts []string
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			parts = append(parts, canonical(item))
		}
	case renderer.Object:
		for key, item := range value {
			parts = append(parts, fmt.Sprintf("%q:{%s}", key, canonical(item)))
		}
	default:
		return fmt.Sprintf("%#v", value)
	}
	slices.Sort(parts)
	return strings.Join(parts, ",")
}
