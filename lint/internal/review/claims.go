package review

import (
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// These are the updates in place by which Kubernetes itself deletes data.

// claimRetentionPath leads to what a StatefulSet does with its claims.
var claimRetentionPath = fieldpath.New("spec", "persistentVolumeClaimRetentionPolicy")

// ScalesAwayClaims reports whether a StatefulSet loses replicas, and deletes their claims.
func (u *Update) ScalesAwayClaims() bool {
	if !u.updatesStatefulSet() {
		return false
	}
	was, is := fieldpath.Root(u.Old.Body).Get("spec"), fieldpath.Root(u.New.Body).Get("spec")
	deletes := is.Text("persistentVolumeClaimRetentionPolicy", "whenScaled") == "Delete"
	return deletes && is.Get("replicas").Written && is.Get("replicas").Int(1) < was.Get("replicas").Int(1)
}

// LostRetention returns the fields that now say to delete data, which was kept.
func (u *Update) LostRetention() []fieldpath.Path {
	var paths []fieldpath.Path
	switch {
	case u.updatesStatefulSet():
		paths = []fieldpath.Path{claimRetentionPath.Key("whenDeleted"), claimRetentionPath.Key("whenScaled")}
	case u.updatesInPlace("PersistentVolume"):
		paths = []fieldpath.Path{fieldpath.New("spec", "persistentVolumeReclaimPolicy")}
	}
	return slices.DeleteFunc(paths, func(path fieldpath.Path) bool {
		was, _ := path.Get(u.Old.Body)
		is, _ := path.Get(u.New.Body)
		return was == "Delete" || is != "Delete"
	})
}

func (u *Update) updatesStatefulSet() bool {
	return u.updatesInPlace("StatefulSet.apps") && len(fieldpath.Root(u.Old.Body).Items("spec", "volumeClaimTemplates")) > 0
}

func (u *Update) updatesInPlace(kind string) bool {
	return u.Existed() && u.New != nil && !u.Replaces() && u.New.GroupKind.String() == kind && len(u.Refusals) == 0
}
