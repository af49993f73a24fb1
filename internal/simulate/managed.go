package simulate

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
)

// Managed returns what m knows of an object's kind, and whether the object is a managed resource.
// The object may be another module's, such as an earlier form's.
func (m *Module) Managed(o *Object) (managed.Kind, bool) {
	if o.Kind.Status == apiserver.BuiltIn {
		return managed.Kind{}, false
	}
	crd := m.CRD(o.GroupKind)
	if !managed.Is(crd, o.Body) {
		return managed.Kind{}, false
	}
	gvk := schema.FromAPIVersionAndKind(fieldpath.Text(o.Body, "apiVersion"), o.GroupKind.Kind)
	return managed.NewKind(gvk, crd, m.Config.Changes.ReplaceOn), true
}

// Unknown reports whether the cluster may have another value at a path of the object than the render shows.
func (o *Object) Unknown(path fieldpath.Path) bool {
	return o.Render.Result.IsUnknown(fieldpath.New("resources", o.Key, "object").Join(o.InResource(path)))
}
