// Package loss says what is lost when Crossplane deletes an object. Change review and the
// lifecycle simulation both ask it.
//
// A deletion counts as a loss unless it is known to be harmless. A kind's name is no evidence either way.
package loss

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/policy"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// Deletion is an object that Crossplane deletes.
type Deletion struct {
	// Module supplies the settings, the CRDs and the APIs of nested XRs.
	Module *simulate.Module
	Object *simulate.Object
	// Successor takes the object's place under another key. It may be nil.
	Successor *simulate.Object
}

// Of is Deletion.Lost for an object that nothing replaces.
func Of(o *simulate.Object) string { return Deletion{Module: o.Render.Module, Object: o}.Lost() }

// Lost returns "" for a harmless deletion. Otherwise it returns a clause to append to "Crossplane
// deletes the object", such as ", and with it the data on its volume".
func (d Deletion) Lost() string { return d.lost(0) }

// maxDepth bounds the chain of nested XRs, which may be a circle.
const maxDepth = 5

// MayHoldData is what Lost says of a kind of which nothing is known.
const MayHoldData = ", which may hold data"

func (d Deletion) lost(depth int) string {
	o := d.Object
	manifest := o.Manifest()
	if len(manifest.Path) == 0 {
		return d.lostWith(manifest, depth)
	}
	if managed.Orphans(o.Body) {
		return ""
	}
	if lost := d.lostWith(manifest, depth); lost != "" {
		return fmt.Sprintf(", and the %s in it%s", cmp.Or(manifest.GroupKind.Kind, "object"), lost)
	}
	return ""
}

func (d Deletion) lostWith(manifest simulate.Manifest, depth int) string {
	kind := manifest.GroupKind
	body, _ := manifest.Value.(renderer.Object)
	if what := d.dataIn(manifest); what != "" {
		return ", and with it " + what
	}
	isBuiltIn := d.Object.Server.Lookup(manifest.Text("apiVersion"), kind.Kind).Status == apiserver.BuiltIn
	if isBuiltIn || holdsOnlyConfiguration(manifest) || policy.MatchKind(d.Module.Config.Changes.HarmlessKinds, kind) >= 0 {
		return ""
	}
	implementations := d.Module.Implementing(manifest)
	for _, inner := range implementations {
		if lost := lostInXR(inner, manifest, depth); lost != "" {
			return lost
		}
	}
	switch {
	case len(implementations) > 0:
		return ""
	case !managed.Is(d.Module.CRD(kind), body):
		return MayHoldData
	case managed.Orphans(body):
		return ""
	case manifest.Get("spec", "forProvider", "chart").Written:
		return ", and the provider uninstalls the release, which may hold data"
	}
	return ", and the provider deletes the external resource, which may hold data"
}

// dataIn returns what goes with an object of the kinds that Kubernetes and Crossplane keep data in.
func (d Deletion) dataIn(manifest simulate.Manifest) string {
	switch manifest.GroupKind.String() {
	case "PersistentVolumeClaim":
		return "the data on its volume"
	case "PersistentVolume":
		if manifest.Text("spec", "persistentVolumeReclaimPolicy") == "Delete" {
			return "the data on it"
		}
	case "Namespace":
		return "everything in it"
	case "CustomResourceDefinition.apiextensions.k8s.io", "CompositeResourceDefinition.apiextensions.crossplane.io":
		return "every object of the kind that it defines"
	case "Secret":
		values := len(manifest.Get("data").Keys()) + len(manifest.Get("stringData").Keys())
		if values == 0 && manifest.Text("type") != "kubernetes.io/service-account-token" {
			return "the values that others have written to it"
		}
	case "StatefulSet.apps":
		return d.dataInStatefulSet(manifest)
	}
	return ""
}

func (d Deletion) dataInStatefulSet(manifest simulate.Manifest) string {
	switch {
	case len(manifest.Items("spec", "volumeClaimTemplates")) == 0:
		return ""
	case manifest.Text("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete":
		return "its claims and their data"
	case d.Successor != nil && d.Successor.Manifest().Name == manifest.Name:
		return "" // one of the same name finds the claims again
	}
	return "the use of its claims, whose data is left with nothing to serve it"
}

// lostInXR renders a nested XR with its own API, and returns the first loss among what it composes.
func lostInXR(inner *simulate.Module, xr simulate.Manifest, depth int) string {
	r := inner.RenderXR(xr, nil)
	if r == nil || depth == maxDepth {
		return ", and all that it composes" + MayHoldData
	}
	objects := r.Objects()
	// What waits for another object, or for a requirement, is not in a first render.
	mayWait := inner.Renderer.Observes() || len(r.Result.Requirements) > 0
	if mayWait {
		for _, shown := range inner.Seen() {
			if r.Object(shown.Key) == nil {
				objects = append(slices.Clip(objects), shown)
			}
		}
	}
	for _, o := range objects {
		if lost := (Deletion{Module: inner, Object: o}).lost(depth + 1); lost != "" {
			return fmt.Sprintf(", and the %s that it composes%s", o, lost)
		}
	}
	unseen := func(key string) bool {
		return !slices.ContainsFunc(objects, func(o *simulate.Object) bool { return o.Key == key })
	}
	if mayWait && slices.ContainsFunc(inner.Renderer.Reading().ResourceKeys(), unseen) {
		return ", and all that it composes" + MayHoldData
	}
	return ""
}
