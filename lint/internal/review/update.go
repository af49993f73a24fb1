package review

import (
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// Update is what happens under one resource key of one XR.
type Update struct {
	// Old is the base's object and New the head's. One is nil where the key comes or goes.
	Old, New *simulate.Object
	// After is the head's render.
	After *simulate.Render
	// Successor is the head's object that seems to be Old under a new key.
	Successor *simulate.Object
	// Gap is set where Old is no longer rendered, and a step that the head cannot run may compose it still.
	Gap *renderer.Gap
	// StillAt is where the head renders a dropped key for other XRs, or other keys of the same loop. It may be zero.
	StillAt source.Place
	// Refusals are what the API server says against applying New over Old, and not against New alone.
	Refusals []apiserver.Problem
	// Doubts are the refusals of the update that depend on how the cluster is set up.
	Doubts []apiserver.Problem
	// Wrapped is what happens to the manifest, where Old and New both wrap one.
	Wrapped *Update
	// Nested is what happens to the objects that New composes, where it is an XR of the tree.
	Nested []*Update

	// nesting is set for one of another update's Nested.
	nesting nesting
}

// Updates lists what Crossplane does to the objects of one render when the next takes its place.
func Updates(before, after *simulate.Render) []*Update { return updatesAt(0, before, after) }

// updatesAt compares two renders of an XR that is nested depth deep.
func updatesAt(depth int, before, after *simulate.Render) []*Update {
	var found, dropped []*Update
	var created []*simulate.Object
	for _, old := range before.Objects() {
		u := &Update{Old: old, New: after.Object(old.Key), After: after}
		switch {
		case u.New == nil:
			dropped = append(dropped, u)
			found = append(found, u)
		case len(fieldpath.Diff(old.Body, u.New.Body)) > 0:
			u.apply()
			u.followXR(depth)
			found = append(found, u)
		}
	}
	for _, o := range after.Objects() {
		if before.Object(o.Key) == nil {
			created = append(created, o)
			found = append(found, &Update{New: o, After: after})
		}
	}
	findSuccessors(dropped, created)
	return found
}

// findSuccessors pairs by kind and name, and then what is left of each kind, in order.
func findSuccessors(dropped []*Update, created []*simulate.Object) {
	for _, byName := range []bool{true, false} {
		for _, u := range dropped {
			i := slices.IndexFunc(created, func(o *simulate.Object) bool {
				return o.GroupKind == u.Old.GroupKind && (!byName || o.Name() == u.Old.Name())
			})
			if i >= 0 && u.Successor == nil {
				u.Successor = created[i]
				created = slices.Delete(created, i, i+1)
			}
		}
	}
}

// Existed reports whether the base's object was one that a cluster takes.
func (u *Update) Existed() bool {
	return u.Old != nil && u.Old.Kind.Status != apiserver.NotServed && len(u.Old.Verdict.Refusals) == 0
}

// Deletes reports whether Crossplane deletes a live object.
func (u *Update) Deletes() bool { return u.Existed() && u.New == nil }

// drops reports whether the key goes, and no other seems to take its place.
func (u *Update) drops() bool { return u.New == nil && u.Successor == nil }

// Replaces reports whether the key stays, with an object of another kind.
func (u *Update) Replaces() bool {
	return u.Existed() && u.New != nil && u.Old.GroupKind != u.New.GroupKind
}

// Ignored returns those of name and namespace that change under the key. Crossplane keeps the
// ones that it has observed.
func (u *Update) Ignored() (keys []string) {
	if !u.Existed() || u.New == nil || u.New.Wrapper != nil {
		return nil
	}
	return u.Renamed()
}

// Renamed returns those of name and namespace that differ between Old and New.
func (u *Update) Renamed() (keys []string) {
	for _, key := range []string{"name", "namespace"} {
		differs := fieldpath.Text(u.Old.Sent, "metadata", key) != fieldpath.Text(u.New.Sent, "metadata", key)
		if differs && (key == "name" || u.Old.Scope != contract.ScopeCluster && u.New.Scope != contract.ScopeCluster) {
			keys = append(keys, key)
		}
	}
	return keys
}

// RenamedInManifest is Renamed for a wrapped manifest, whose provider leaves the old object behind.
func (u *Update) RenamedInManifest() []string {
	if !u.Existed() || u.New == nil || u.New.Wrapper == nil {
		return nil
	}
	// A manifest without a name follows its wrapper's, which Crossplane keeps.
	return slices.DeleteFunc(u.Renamed(), func(key string) bool {
		return fieldpath.Text(u.Old.Body, "metadata", key)+fieldpath.Text(u.New.Body, "metadata", key) == ""
	})
}

// apply sends the head's object as Crossplane would, to a server that stores the base's.
func (u *Update) apply() {
	if u.Existed() && u.Old.Wrapped != nil && u.New.Wrapped != nil {
		u.Wrapped = &Update{Old: u.Old.Wrapped, New: u.New.Wrapped, After: u.After}
		u.Wrapped.apply()
	}
	if !u.Existed() || u.New.Kind.Status == apiserver.Unknown || u.New.Kind.Status == apiserver.NotServed {
		return
	}
	if u.converted() {
		return
	}
	stored := u.Old.Verdict.Stored
	if u.Old.Kind.Status == apiserver.Unknown { // the base was copied without the CRDs that are still the same
		stored = u.New.Server.Apply(u.Old.Sent, nil).Stored
	}
	sent := apply.Normalize(u.New.Sent)
	for _, key := range u.Ignored() {
		sent["metadata"].(renderer.Object)[key] = fieldpath.Text(u.Old.Sent, "metadata", key)
	}
	verdict := u.New.Server.Apply(sent, stored)
	if u.New.Wrapper != nil {
		verdict = u.New.AsProviderApplies(verdict)
	}
	u.Refusals = slices.DeleteFunc(verdict.Refusals, func(p apiserver.Problem) bool {
		return p.Class != apply.Immutable && len(u.New.Verdict.Refusals) > 0
	})
	u.Doubts = slices.DeleteFunc(verdict.Warnings, func(p apiserver.Problem) bool {
		onCreate := slices.ContainsFunc(u.New.Verdict.Warnings, func(other apiserver.Problem) bool { return slices.Equal(other.Path, p.Path) })
		return p.Class != apply.ClusterDependent || onCreate
	})
}

// converted reports whether the object moves to another version that a webhook converts. What the
// server then stores is not known offline.
func (u *Update) converted() bool {
	if u.Replaces() || u.Old.Body["apiVersion"] == u.New.Body["apiVersion"] || u.New.Kind.Status == apiserver.BuiltIn {
		return false
	}
	crd := u.After.Module.CRD(u.New.GroupKind)
	if crd == nil {
		return false
	}
	// A provider's CRDs get their webhook when its package is built or installed.
	return managed.Is(crd, u.New.Body) || crd.Spec.Conversion != nil && crd.Spec.Conversion.Strategy == extv1.WebhookConverter
}

// Inner returns the update of the manifest that both objects wrap, or else the update itself.
func (u *Update) Inner() *Update {
	if u.Wrapped != nil && len(u.Refusals) == 0 {
		return u.Wrapped
	}
	return u
}
