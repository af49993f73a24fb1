package inputs

import (
	"cmp"
	"maps"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Written is the gate of an XRD in YAML. It may offer a claim, and its XRs may be of Crossplane v1.
type Written interface {
	Gate
	// ClaimKind is "" where the XRD offers no claim.
	ClaimKind() string
	// Serves reports whether an apiVersion is one of the XRD's.
	Serves(apiVersion string) bool
}

// claimOnly are the keys of a claim's spec that Crossplane does not copy to its XR.
var claimOnly = []string{"compositeDeletePolicy", "publishConnectionDetailsTo", "resourceRef", "writeConnectionSecretToRef"}

// NewExample takes an XR or a claim as a repository has it. The gate reports all that is wrong with it.
func NewExample(doc *yamlfile.Document) *Composite { return &Composite{doc: doc} }

// Kind returns the kind as it was written, which may be "".
func (c *Composite) Kind() string { return fieldpath.Text(c.doc.Value, "kind") }

// admitWritten is Admit for an XRD in YAML. The XR or claim reaches the API server as it is.
func (c *Composite) admitWritten(gate Written) (Admission, error) {
	api := gate.API()
	admission := Admission{Input: c.Input()}
	in := &admission.Input
	kind := cmp.Or(c.Kind(), api.Kind)
	isClaim := kind == gate.ClaimKind()
	if kind != api.Kind && !isClaim {
		return admission, source.Errorf(c.Place(fieldpath.New("kind")), "the kind is %q, but the XRD defines %q", kind, api.Kind)
	}
	apiVersion := cmp.Or(fieldpath.Text(c.doc.Value, "apiVersion"), api.APIVersion())
	if !gate.Serves(apiVersion) {
		return admission, source.Errorf(c.Place(fieldpath.New("apiVersion")), "the XRD does not serve %s; its referenceable version is %s", apiVersion, api.APIVersion())
	}

	object := maps.Clone(c.Object())
	delete(object, "status") // the API server ignores it
	written, _ := object["metadata"].(renderer.Object)
	metadata := renderer.Object{}
	maps.Copy(metadata, written)
	if in.Name == "" && metadata["name"] == nil {
		in.Name = DefaultName
		if prefix := fieldpath.Text(metadata, "generateName"); prefix != "" {
			in.Name = prefix + "x7k2p"
		}
		metadata["name"] = in.Name
	}
	if isClaim || api.Scope != contract.ScopeCluster {
		in.Namespace = cmp.Or(in.Namespace, DefaultNamespace)
		metadata["namespace"] = in.Namespace
	} else {
		in.Namespace = "" // the API server drops it
		delete(metadata, "namespace")
	}
	object["apiVersion"], object["kind"], object["metadata"] = apiVersion, kind, metadata

	stored, refusals := gate.Admit(object)
	admission.Refusals = c.placed(refusals)
	if len(refusals) > 0 {
		return admission, nil
	}
	if apiVersion != api.APIVersion() {
		stored = asReferenceable(gate, stored)
	}
	in.Spec, _ = stored["spec"].(renderer.Object)
	if isClaim {
		for _, key := range claimOnly {
			delete(in.Spec, key)
		}
	}
	in.Unclaimed = !isClaim
	in.Metadata = written
	in.Status, _ = c.Object()["status"].(renderer.Object)
	return admission, nil
}

// asReferenceable converts an admitted object as the API server does with no webhook: it renames
// the version, drops the fields that the other lacks, and applies its defaults.
func asReferenceable(gate Gate, object renderer.Object) renderer.Object {
	object["apiVersion"] = gate.API().APIVersion()
	stored, refusals := gate.Admit(object)
	for _, refusal := range refusals {
		if !refusal.Unknown {
			continue
		}
		last := len(refusal.Path) - 1
		parent, _ := refusal.Path[:last].Get(stored)
		if fields, ok := parent.(renderer.Object); ok {
			delete(fields, refusal.Path[last].Key)
		}
	}
	return stored
}
