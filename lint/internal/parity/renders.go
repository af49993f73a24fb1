package parity

import (
	"maps"
	"slices"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// compare adds each difference between the two renders of a sighting.
func (o *outcome) compare(seen Difference) {
	add := func(kind Kind, key string, d fieldpath.Difference) {
		one := seen
		one.Kind = kind
		one.Key = key
		one.Difference = d
		one.Live = seen.Live && (key == "" || seen.Before.Input.Observed[key] != nil)
		if !one.isUnknown() {
			o.add(one)
		}
	}
	before, after := seen.Before, seen.After
	if before.Err != nil || after.Err != nil {
		if before.Err == nil {
			add(Fails, "", fieldpath.Difference{})
		} else if after.Err == nil {
			add(Succeeds, "", fieldpath.Difference{})
		}
		return
	}
	o.gaps = slices.Concat(o.gaps, before.Result.Gaps, after.Result.Gaps)
	o.blind = o.blind || hides(before, fieldpath.New("resources")) || hides(after, fieldpath.New("resources"))

	// A module cannot say that the XR is not ready, but through a resource.
	overruled := (before.Result.Ready != "" || after.Result.Ready != "") && xrIsReady(before.Result) == xrIsReady(after.Result)
	same := true
	for key, was := range before.Result.Resources {
		is, kept := after.Result.Resources[key]
		if !kept {
			same = false
			// What is held back for now is not deleted.
			if _, held := after.Result.Held[key]; !held || before.Input.Observed[key] != nil {
				add(Removed, key, fieldpath.Difference{})
			}
			continue
		}
		for _, d := range fieldpath.Diff(applied(before, key), applied(after, key)) {
			add(Changed, key, d)
		}
		if isReady(was) != isReady(is) && !overruled {
			same = false
			add(Readiness, key, fieldpath.Difference{Old: isReady(was), New: isReady(is)})
		}
	}
	for key := range after.Result.Resources {
		if _, had := before.Result.Resources[key]; !had {
			same = false
			add(Added, key, fieldpath.Difference{})
		}
	}
	if same && xrIsReady(before.Result) != xrIsReady(after.Result) {
		add(Readiness, "", fieldpath.Difference{Old: xrIsReady(before.Result), New: xrIsReady(after.Result)})
	}
	for _, d := range fieldpath.Diff(published(before.Result), published(after.Result)) {
		add(Published, "", d)
	}
}

// hides reports whether a part of a render is unknown because of a gap. Without one, it only waits for a later reconcile.
func hides(r *simulate.Render, path fieldpath.Path) bool {
	return r.Err == nil && len(r.Result.Gaps) > 0 && r.Result.IsUnknown(path)
}

func (d *Difference) isUnknown() bool {
	switch d.Kind {
	case Fails, Succeeds:
		// The other side may fail too, in the part that was not run.
		return hides(d.Before, fieldpath.New("resources")) || hides(d.After, fieldpath.New("resources"))
	case Removed:
		return hides(d.After, d.resultPath()) || leavesToStep(d.After, d.Before, d.Key)
	case Added:
		return hides(d.Before, d.resultPath()) || leavesToStep(d.Before, d.After, d.Key)
	case Readiness:
		if leavesReadiness(d.Before, d.Key) || leavesReadiness(d.After, d.Key) {
			return true
		}
	}
	return hides(d.Before, d.resultPath()) || hides(d.After, d.resultPath())
}

// applied returns a resource's object without what Crossplane overwrites.
func applied(r *simulate.Render, key string) renderer.Object {
	object := fieldpath.MapLeaves(r.Result.Resources[key].Object, func(leaf any) any { return leaf }).(renderer.Object)
	overwritten := slices.Clone(compose.OwnEntries)
	if r.Composite().Namespace != "" {
		overwritten = append(overwritten, fieldpath.New("metadata", "namespace"))
	}
	if r.Input.Observed[key] != nil {
		overwritten = append(overwritten, compose.NamePath, fieldpath.New("metadata", "namespace"), fieldpath.New("metadata", "generateName"))
	}
	for _, path := range overwritten {
		parent, _ := path[:len(path)-1].Get(object)
		fields, _ := parent.(renderer.Object)
		delete(fields, path[len(path)-1].Key)
	}
	object = compose.WithoutEmptyMetadata(object)
	// With these in place, an entry that only one side has is a difference of its own.
	metadata := renderer.Object{"labels": renderer.Object{}, "annotations": renderer.Object{}}
	written, _ := object["metadata"].(renderer.Object)
	maps.Copy(metadata, written)
	object["metadata"] = metadata
	return object
}

func isReady(resource renderer.Resource) bool { return resource.Ready == renderer.Ready }

func xrIsReady(result *renderer.Result) bool {
	if result.Ready != "" {
		return result.Ready == renderer.Ready
	}
	for _, resource := range result.Resources {
		if !isReady(resource) {
			return false
		}
	}
	return len(result.Held) == 0
}

// The keys of what an XR publishes.
const (
	statusKey     = "status"
	conditionsKey = "conditions"
	connectionKey = "connectionDetails"
)

// published returns what the users of an XR can read of a render.
func published(result *renderer.Result) renderer.Object {
	status := renderer.Object{}
	maps.Copy(status, result.Status)
	conditions := renderer.Object{}
	for _, condition := range result.Conditions {
		conditions[condition.Type] = condition.Status
	}
	connection := renderer.Object{}
	for key, value := range result.Connection {
		connection[key] = string(value)
	}
	return renderer.Object{statusKey: status, conditionsKey: conditions, connectionKey: connection}
}
