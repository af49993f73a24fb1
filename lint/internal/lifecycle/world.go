package lifecycle

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/invent"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

// world is the cluster as one XR sees it: the objects that Crossplane has applied, as the API
// server stores them, with the status of controllers that have done their work.
type world struct {
	life    *life
	objects map[string]*liveObject
	// revision is the last resource version that was given out.
	revision int
	// bindsAtOnce is set where a claim does not wait for a pod that mounts it.
	bindsAtOnce bool
}

type liveObject struct {
	source *simulate.Object
	// stored is nil for a kind that has no CRD.
	stored   *apiserver.Stored
	body     renderer.Object
	revision int
	// generation counts the changes of a body that no server stores.
	generation int64
}

func (p *player) newWorld(first *simulate.Render) *world {
	l := newLife(Simulation{Module: p.Module, Hints: p.hints}, first)
	l.origin = generatedLike(first)
	l.required = withManagedFields(first.Cluster)
	l.input.Unserved = nil
	return &world{life: l, objects: map[string]*liveObject{}}
}

// apply does what Crossplane does with a render. It returns the keys whose objects it created, changed and deleted.
func (w *world) apply(r *simulate.Render) (created, changed, deleted []string) {
	for _, key := range slices.Sorted(maps.Keys(w.objects)) {
		if r.Object(key) == nil {
			delete(w.objects, key)
			deleted = append(deleted, key)
		}
	}
	for _, o := range r.Objects() {
		switch old := w.objects[o.Key]; {
		case o.Held || len(o.Verdict.Refusals) > 0 && old == nil:
		case old == nil:
			w.store(o, o.Verdict.Stored, invent.Created(o), 1)
			created = append(created, o.Key)
		case w.update(old, o):
			changed = append(changed, o.Key)
		}
	}
	return created, changed, deleted
}

// update applies an object over the one that exists, and reports whether that changes it.
func (w *world) update(old *liveObject, o *simulate.Object) bool {
	if reflect.DeepEqual(old.source.Body, o.Body) {
		return false
	}
	sent := apply.Normalize(o.Sent)
	// Crossplane keeps the name that it has observed.
	sent["metadata"].(renderer.Object)["name"] = fieldpath.Text(old.body, "metadata", "name")
	if old.stored == nil {
		w.store(o, nil, sent, old.generation+1)
		return true
	}
	stored := o.Server.Apply(sent, old.stored).Stored
	if stored == nil || reflect.DeepEqual(stored.Object(), old.body) {
		return false
	}
	w.store(o, stored, stored.Object(), 0)
	return true
}

func (w *world) store(o *simulate.Object, stored *apiserver.Stored, body renderer.Object, generation int64) {
	w.revision++
	w.life.objects[o.Key] = o
	w.objects[o.Key] = &liveObject{source: o, stored: stored, body: body, revision: w.revision, generation: generation}
}

// observe returns what the next reconcile is given.
func (w *world) observe() observed {
	seen := observed{}
	for key, live := range w.objects {
		object := apply.Normalize(w.life.statuses.Healthy(live.source, live.body))
		if w.isPending(live) {
			object = invent.WithStatus(live.body, renderer.Object{"phase": "Pending"})
		}
		metadata := object["metadata"].(renderer.Object)
		metadata["resourceVersion"] = strconv.Itoa(live.revision)
		metadata["managedFields"] = managedFields(object)
		if manifest, isReported := invent.ObservedManifest(object); isReported {
			invent.Set(manifest, []string{"metadata", "managedFields"}, managedFields(manifest))
		}
		if live.stored == nil {
			metadata["generation"] = live.generation
		}
		if status, _ := object["status"].(renderer.Object); status["observedGeneration"] != nil && metadata["generation"] != nil {
			status["observedGeneration"] = metadata["generation"]
		}
		seen[key] = object
	}
	return seen
}

// reconcile renders with the cluster as it is.
func (w *world) reconcile() *simulate.Render {
	return w.life.render(w.observe())
}

// managedFields is the record that every stored object has.
func managedFields(object renderer.Object) []any {
	return []any{renderer.Object{
		"apiVersion": object["apiVersion"], "manager": "crossplane", "operation": "Apply", "time": invent.Moment,
		"fieldsType": "FieldsV1", "fieldsV1": renderer.Object{},
	}}
}

func withManagedFields(cluster []renderer.Object) []renderer.Object {
	var stored []renderer.Object
	for _, object := range cluster {
		object = apply.Normalize(object)
		invent.Set(object, []string{"metadata", "managedFields"}, managedFields(object))
		stored = append(stored, object)
	}
	return stored
}

// isPending reports whether an object is a claim that waits for its first consumer, as most classes make it.
func (w *world) isPending(live *liveObject) bool {
	claim := workload.Of(live.source)
	if w.bindsAtOnce || live.source.GroupKind != workload.Claim || claim.Text("spec", "volumeName") != "" {
		return false
	}
	class := claim.Get("spec", "storageClassName")
	if class.Value == "" {
		return false
	}
	for _, other := range w.objects {
		o := workload.Of(other.source)
		bindsAtOnce := o.GroupKind.Kind == "StorageClass" && o.Name == class.Text() && o.Text("volumeBindingMode") != "WaitForFirstConsumer"
		if bindsAtOnce || mounts(o, claim) {
			return false
		}
	}
	return true
}

// mounts reports whether an object's pods mount a claim.
func mounts(o, claim workload.Object) bool {
	pods, ok := o.Pods()
	return ok && o.Namespace == claim.Namespace && slices.ContainsFunc(pods.Volumes(), func(volume fieldpath.Field) bool {
		return volume.Text("persistentVolumeClaim", "claimName") == claim.Name
	})
}

func (w *world) pendingClaims() []*simulate.Object {
	var claims []*simulate.Object
	for _, key := range slices.Sorted(maps.Keys(w.objects)) {
		if w.isPending(w.objects[key]) {
			claims = append(claims, w.objects[key].source)
		}
	}
	return claims
}
