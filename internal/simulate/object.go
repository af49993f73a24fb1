package simulate

import (
	"cmp"
	"fmt"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Object is one resource of a render, or the manifest that one wraps.
type Object struct {
	Render *Render
	Key    string
	Ready  renderer.Readiness
	// Held is set while the object waits for its CRD or installer.
	Held bool
	// Body is the object as the module wrote it, and Sent as Crossplane applies it.
	Body, Sent renderer.Object
	GroupKind  schema.GroupKind
	// Size is that of Sent as JSON.
	Size int
	// Kind is what the API server knows of the object's apiVersion and kind.
	Kind apiserver.Kind
	// Scope is a contract scope, from the API server or from #Kinds, or "" if neither knows.
	Scope string
	// Verdict is the answer to creating Sent. For an unknown kind it covers metadata only.
	Verdict apiserver.Verdict
	// Server judged the object. It knows the CRDs that the same render holds.
	Server *apiserver.Server
	// Wrapped is the manifest of a provider-kubernetes Object, and Wrapper leads back from it.
	// Render.Objects has only the wrappers: see WithWrapped.
	Wrapped, Wrapper *Object
}

// Name is the object's name in the cluster, which Crossplane may have generated.
func (o *Object) Name() string { return fieldpath.Text(o.Sent, "metadata", "name") }

// Namespace is the object's namespace in the cluster; "" for a kind known to have none.
func (o *Object) Namespace() string {
	if o.Scope == contract.ScopeCluster {
		return ""
	}
	return fieldpath.Text(o.Sent, "metadata", "namespace")
}

// String names the object in a message.
func (o *Object) String() string {
	if o.Wrapper != nil {
		return fmt.Sprintf("%s in %s", cmp.Or(o.GroupKind.Kind, "the manifest"), o.Wrapper)
	}
	return fmt.Sprintf("%s %q", cmp.Or(fieldpath.Text(o.Body, "kind"), "resource"), o.Key)
}

// Place returns the author's line that set the field, or the nearest one around it. For a field
// that a helper takes from its argument, that is the call.
func (o *Object) Place(path fieldpath.Path) source.Place {
	set := o.Render.Result.Place(o.resultPath(path))
	return o.badArgument(path, set).Or(set)
}

// LabelPlace is like Place, but points at the field's name.
func (o *Object) LabelPlace(path fieldpath.Path) source.Place {
	return o.Render.Result.LabelPlace(fieldpath.New("resources", o.Key, "object").Join(o.InResource(path)))
}

// KeyPlace returns where the object's entry in out.resources starts.
func (o *Object) KeyPlace() source.Place {
	return o.Render.Result.LabelPlace(fieldpath.New("resources", o.Key))
}

// IsCRD reports whether the object is a CustomResourceDefinition.
func (o *Object) IsCRD() bool {
	return o.GroupKind == schema.GroupKind{Group: extv1.GroupName, Kind: "CustomResourceDefinition"}
}

// IsDefinition reports whether the object is a CRD or an XRD.
func (o *Object) IsDefinition() bool {
	return o.IsCRD() || o.GroupKind == schema.GroupKind{Group: "apiextensions.crossplane.io", Kind: "CompositeResourceDefinition"}
}

// Defines reports whether the object is the CRD, or the XRD, of a kind.
func (o *Object) Defines(kind schema.GroupKind) bool {
	return o.IsDefinition() && fieldpath.Text(o.Body, "spec", "group") == kind.Group && fieldpath.Text(o.Body, "spec", "names", "kind") == kind.Kind
}

// WrittenEmpty reports whether the author wrote the field as an empty object.
func (o *Object) WrittenEmpty(path fieldpath.Path) bool {
	return o.Render.Result.WrittenEmpty(fieldpath.New("resources", o.Key, "object").Join(o.InResource(path)))
}
