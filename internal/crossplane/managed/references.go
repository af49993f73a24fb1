package managed

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Reference is a field that stands for another object: by name, or as a selector.
type Reference struct {
	fieldpath.Field
	// Kind is the kind that it looks for, or "" where no CRD says.
	Kind string
	// Group is that kind's API group, or only its first label, or "".
	Group string
	// IsSelector tells matchLabels and matchControllerRef from a name.
	IsSelector bool
	// Many is set for a selector that takes every match.
	Many bool
}

// Optional reports whether the resource does without a reference that does not resolve.
func (r Reference) Optional() bool { return r.Text("policy", "resolution") == "Optional" }

var (
	referenceName = regexp.MustCompile(`^(.+?)(Ref|Refs|Selector)$`)
	// referenceText matches what upjet writes: "Selector for a list of Subnet in ec2 to populate subnetIds."
	referenceText = regexp.MustCompile(`^(?:Selector for|References? to) (a list of |an? )?([A-Z]\w*)(?: in (\w+))? to populate (\w+)\.`)
)

// reference returns what the field at keys, below spec.forProvider, refers to, and the name of the
// field that it fills. That name is "" where it is no reference.
func (k Kind) reference(keys []string, f fieldpath.Field) (r Reference, fills string) {
	name := referenceName.FindStringSubmatch(keys[len(keys)-1])
	if name == nil {
		return Reference{}, ""
	}
	r = Reference{Field: f, IsSelector: name[2] == "Selector"}
	if m := referenceText.FindStringSubmatch(k.description(keys)); m != nil {
		r.Many = m[1] == "a list of "
		r.Kind = m[2]
		r.Group = m[3]
		return r, m[4]
	}
	// With no description to go by, it must have the shape that crossplane-runtime gives references.
	allowed := []string{"name", "namespace", "policy"}
	if r.IsSelector {
		allowed = []string{"matchLabels", "matchControllerRef", "namespace", "policy"}
	}
	foreign := func(block fieldpath.Field) bool {
		return slices.ContainsFunc(block.Keys(), func(key string) bool { return !slices.Contains(allowed, key) })
	}
	if len(blocks(f)) == 0 || slices.ContainsFunc(blocks(f), foreign) || strings.HasSuffix(strings.ToLower(name[1]), "secret") {
		return Reference{}, ""
	}
	r.Many = true // it is not known to want one
	return r, name[1]
}

// referenced returns the fields of a block that its references fill.
func (k Kind) referenced(keys []string, block fieldpath.Field) []string {
	var filled []string
	for _, name := range block.Keys() {
		if _, fills := k.reference(append(slices.Clip(keys), name), block.Get(name)); fills != "" {
			filled = append(filled, fills)
		}
	}
	return filled
}

// referenceTo returns the references in a block that fill the field at keys.
func (k Kind) referenceTo(keys []string, block fieldpath.Field) []fieldpath.Field {
	var found []fieldpath.Field
	for _, name := range block.Keys() {
		_, fills := k.reference(append(slices.Clone(keys[:len(keys)-1]), name), block.Get(name))
		if fills == keys[len(keys)-1] {
			found = append(found, block.Get(name))
		}
	}
	return found
}

// References lists those that a provider would resolve for a new resource. It skips one whose
// field has a value, and a selector beside a reference by name.
func (k Kind) References(body renderer.Object) []Reference {
	var found []Reference
	var walk func(keys []string, block fieldpath.Field)
	walk = func(keys []string, block fieldpath.Field) {
		for _, name := range block.Keys() {
			path := append(slices.Clip(keys), name)
			r, fills := k.reference(path, block.Get(name))
			switch {
			case freeForm(name):
			case fills == "":
				for _, inner := range blocks(block.Get(name)) {
					walk(path, inner)
				}
			case isSet(block.Get(fills)):
			case r.IsSelector:
				if len(k.referenceTo(append(slices.Clip(keys), fills), block)) == 1 {
					found = append(found, r)
				}
			default:
				for _, one := range blocks(r.Field) {
					r.Field = one
					found = append(found, r)
				}
			}
		}
	}
	walk(nil, fieldpath.Root(body).Get("spec", "forProvider"))
	walk(nil, fieldpath.Root(body).Get("spec", "initProvider"))
	return found
}

func isSet(f fieldpath.Field) bool { return f.Value != nil && f.Value != "" && !f.IsEmpty() }

// IsUsage reports whether a kind is one of Crossplane's Usages.
func IsUsage(kind schema.GroupKind) bool {
	inGroup := kind.Group == "protection.crossplane.io" || kind.Group == "apiextensions.crossplane.io"
	return inGroup && (kind.Kind == "Usage" || kind.Kind == "ClusterUsage")
}

// UsageReferences lists what a Usage says is used, and by what.
func UsageReferences(body renderer.Object) []Reference {
	var found []Reference
	for _, side := range []string{"of", "by"} {
		resource := fieldpath.Root(body).Get("spec", side)
		kind := schema.FromAPIVersionAndKind(resource.Text("apiVersion"), resource.Text("kind"))
		r := Reference{Field: resource.Get("resourceRef"), Kind: kind.Kind, Group: kind.Group}
		if r.Text("name") == "" {
			r.Field = resource.Get("resourceSelector")
			r.IsSelector = true
		}
		if r.Value != nil && r.Kind != "" {
			found = append(found, r)
		}
	}
	return found
}
