package inputs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Gate is the API server's part in a composite's way to the function.
type Gate interface {
	API() contract.API
	// Admit returns the composite with the CRD's defaults, or why it is refused.
	Admit(composite renderer.Object) (renderer.Object, []Refusal)
}

// Refusal is one reason why a composite is not stored.
type Refusal struct {
	Path    fieldpath.Path
	Message string
	// Unknown is set where the field is not in the schema.
	Unknown bool
	// Place is in the composite's file, and Declared in the module.
	Place, Declared source.Place
}

// Admission is what became of a composite.
type Admission struct {
	// Input has the CRD's defaults, unless the composite was refused.
	Input    renderer.Input
	Refusals []Refusal
	// Legacy are Crossplane v1 keys at the top of the spec. The render ignores them.
	Legacy []*source.Error
}

// Admit sends the composite through the gate, which may be nil. The error is a composite of
// another kind. A name, kind or apiVersion that is left out is taken to be the right one.
func (c *Composite) Admit(gate Gate) (Admission, error) {
	admission := Admission{Input: c.Input()}
	admission.Input.Metadata, _ = c.Object()["metadata"].(renderer.Object)
	if gate == nil {
		admission.Input.Status, _ = c.Object()["status"].(renderer.Object)
		return admission, nil
	}
	if written, ok := gate.(Written); ok {
		return c.admitWritten(written)
	}
	api := gate.API()
	for _, field := range [][2]string{{"apiVersion", api.APIVersion()}, {"kind", api.Kind}} {
		// Every served version has the same schema.
		if got := fieldpath.Text(c.doc.Value, field[0]); got != "" && got != field[1] && !api.Serves(got) {
			return admission, source.Errorf(c.Place(fieldpath.New(field[0])), "the XR's %s is %q, but the module's #API gives %q", field[0], got, field[1])
		}
	}

	// The API server drops it.
	if api.Scope == contract.ScopeCluster {
		admission.Input.Namespace = ""
	}

	spec := maps.Clone(admission.Input.Spec)
	for _, key := range slices.Sorted(maps.Keys(spec)) {
		if renderer.Reserved(key) && key != "crossplane" {
			delete(spec, key)
			admission.Legacy = append(admission.Legacy, &source.Error{
				Place:   c.doc.KeyPlace(fieldpath.New("spec", key)),
				Message: fmt.Sprintf("spec.%s is a Crossplane v1 field: the render ignores it, but the API server rejects it on a v2 XR", key),
			})
		}
	}
	composite := Manifest(api, admission.Input.Name, admission.Input.Namespace, spec)
	for _, key := range []string{"labels", "annotations"} {
		if value, ok := fieldpath.New("metadata", key).Get(c.doc.Value); ok {
			composite["metadata"].(renderer.Object)[key] = value
		}
	}
	stored, refusals := gate.Admit(composite)
	admission.Refusals = c.placed(refusals)
	if len(refusals) == 0 {
		admission.Input.Spec, _ = stored["spec"].(renderer.Object)
	}
	return admission, nil
}

// placed returns the first refusals, with their lines in the composite's file.
func (c *Composite) placed(refusals []Refusal) []Refusal {
	const maxRefusals = 50
	var placed []Refusal
	for _, refusal := range refusals[:min(maxRefusals, len(refusals))] {
		refusal.Place = c.Place(refusal.Path)
		if refusal.Unknown {
			refusal.Place = c.doc.KeyPlace(refusal.Path)
		}
		placed = append(placed, refusal)
	}
	return placed
}

// The identity of a composite that was given none.
const (
	DefaultName      = "demo"
	DefaultNamespace = "default"
)

// Manifest returns a composite of the API.
func Manifest(api contract.API, name, namespace string, spec renderer.Object) renderer.Object {
	metadata := renderer.Object{"name": name}
	if name == "" {
		metadata["name"] = DefaultName[:min(len(DefaultName), int(cmp.Or(api.MaxNameLength, 63)))]
	}
	if api.Scope != contract.ScopeCluster {
		metadata["namespace"] = cmp.Or(namespace, DefaultNamespace)
	}
	return renderer.Object{"apiVersion": api.APIVersion(), "kind": api.Kind, "metadata": metadata, "spec": spec}
}
