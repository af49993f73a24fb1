package managed

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
)

// parents returns the parts of the external resource's ID that a reference can fill, such as a database's server.
func (k Kind) parents() []string {
	fields := k.schemaOf("forProvider").Properties
	return slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(name string) bool {
		_, hasReference := fields[name+"Ref"]
		return !hasReference || !k.identifies([]string{name})
	})
}

// MissingParents returns the parents that an object neither names nor refers to. The CRD cannot
// require them, since a reference fills them in only later.
func (k Kind) MissingParents(body renderer.Object) []string {
	parameters := fieldpath.Root(body).Get("spec", "forProvider")
	return slices.DeleteFunc(k.parents(), func(name string) bool {
		return parameters.Get(name).Written || parameters.Get(name+"Ref").Written || parameters.Get(name+"Selector").Written
	})
}

// SamePlace reports whether two objects of one external name, from two XRs, stand for one external
// resource. A name is often unique only within a parent, and the CRD does not always show which
// field that is. So for a kind that the table does not know, all parameters must be the same.
func (k Kind) SamePlace(a, b renderer.Object) bool {
	spec := fieldpath.Root(a).Get("spec")
	other := fieldpath.Root(b).Get("spec")
	parameters := spec.Get("forProvider")
	if !parameters.Written || !reflect.DeepEqual(spec.Get("providerConfigRef").Value, other.Get("providerConfigRef").Value) {
		return false
	}
	_, isListed := replacements[schema.GroupKind{Group: Family(k.Group), Kind: k.Kind}.String()]
	knowsIdentity := isListed && len(k.schemaOf("initProvider").Properties) > 0
	for _, name := range slices.Concat(parameters.Keys(), other.Get("forProvider").Keys()) {
		filled := name
		if match := referenceName.FindStringSubmatch(name); match != nil {
			filled = match[1]
		}
		if knowsIdentity && !k.identifies([]string{filled}) {
			continue
		}
		value := parameters.Get(name).Value
		if selectsWithinXR(value) || !reflect.DeepEqual(value, other.Get("forProvider", name).Value) {
			return false
		}
	}
	return true
}

func selectsWithinXR(value any) (found bool) {
	fieldpath.Walk(value, func(at fieldpath.Path, _ any) bool {
		found = found || len(at) > 0 && at[len(at)-1].Key == "matchControllerRef"
		return !found
	})
	return found
}
