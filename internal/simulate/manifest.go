package simulate

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Manifest is what an object brings into being. Its path starts at the object's body.
type Manifest struct {
	fieldpath.Field
	GroupKind       schema.GroupKind
	Namespace, Name string
}

// Manifest returns the object itself, or what it wraps if it is provider-kubernetes' Object.
func (o *Object) Manifest() Manifest {
	body := fieldpath.Root(o.Body)
	if !isWrapper(o.GroupKind) {
		return Manifest{Field: body, GroupKind: o.GroupKind, Namespace: o.Namespace(), Name: o.Name()}
	}
	wrapped := body.Get("spec", "forProvider", "manifest")
	return Manifest{
		Field:     wrapped,
		GroupKind: schema.FromAPIVersionAndKind(wrapped.Text("apiVersion"), wrapped.Text("kind")).GroupKind(),
		Namespace: cmp.Or(wrapped.Text("metadata", "namespace"), o.Namespace()),
		Name:      cmp.Or(wrapped.Text("metadata", "name"), o.Name()),
	}
}
