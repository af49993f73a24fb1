package review

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/loss"
)

// Lost says what is lost with the object that the update deletes, as loss.Deletion.Lost does.
func (u *Update) Lost() string {
	if !u.Deletes() {
		return ""
	}
	return loss.Deletion{Module: u.After.Module, Object: u.Old, Successor: u.Successor}.Lost()
}

// Managed lists what the update does to a live managed resource, beyond updating it.
func (u *Update) Managed() []managed.Change {
	if !u.Existed() || u.New == nil || u.Replaces() {
		return nil
	}
	kind, isManaged := u.After.Module.Managed(u.New)
	if !isManaged {
		return nil
	}
	changes := kind.Compare(u.Old.Sent, u.New.Sent)
	for i, c := range changes {
		// A step that is not run offline may set the field.
		changes[i].Sometimes = c.Sometimes || u.Old.Unknown(c.Path) || u.New.Unknown(c.Path)
	}
	return changes
}

// LeavesBehind reports whether the update deletes a managed resource that orphans its external
// resource, and no other key adopts that.
func (u *Update) LeavesBehind() bool {
	if !u.Deletes() || !managed.Orphans(u.Old.Body) || !managed.PoliciesOf(u.Old.Body).Allow(managed.Create) {
		return false
	}
	if _, isManaged := u.After.Module.Managed(u.Old); !isManaged {
		return false
	}
	if u.Successor == nil {
		return true
	}
	identity := func(o *simulate.Object) string {
		return cmp.Or(managed.ExternalName(o.Body), o.Manifest().Text("metadata", "name"))
	}
	return identity(u.Old) == "" || identity(u.Old) != identity(u.Successor)
}

// StrandsData reports whether a wrapper now names another object, and the old one may hold data.
func (u *Update) StrandsData() bool {
	if u.Wrapped == nil || len(u.Wrapped.RenamedInManifest()) == 0 && !u.Wrapped.Replaces() {
		return false
	}
	return loss.Deletion{Module: u.After.Module, Object: u.Old}.Lost() != ""
}

// Risk returns the worst that the update does to what is live: one of lint.Risks, or "".
func (u *Update) Risk() string {
	has := func(effect managed.Effect) bool {
		return slices.ContainsFunc(u.Managed(), func(c managed.Change) bool { return c.Effect == effect && !c.Sometimes })
	}
	inside := func(risk string) bool {
		return slices.ContainsFunc(u.Nested, func(inner *Update) bool { return inner.Risk() == risk }) || u.Wrapped != nil && u.Wrapped.Risk() == risk
	}
	switch {
	case u.Lost() != "", u.ScalesAwayClaims(), inside(lint.Destroyed):
		return lint.Destroyed
	case has(managed.Strands), u.Replaces(), u.LeavesBehind(), len(u.RenamedInManifest()) > 0, inside(lint.Stranded):
		return lint.Stranded
	case has(managed.NeedsReplacement), len(u.Refusals) > 0, inside(lint.Unreplaced):
		return lint.Unreplaced
	}
	return ""
}

// StaleKeys returns the keys that leave a Secret's stringData, and stay in the live Secret.
// The API server moves them into data, where they belong to no manager, so no apply removes them.
func (u *Update) StaleKeys() []string {
	u = u.Inner()
	secret := schema.GroupKind{Kind: "Secret"}
	if !u.Existed() || u.New == nil || len(u.Refusals) > 0 {
		return nil
	}
	if u.Old.GroupKind != secret || u.New.GroupKind != secret {
		return nil
	}
	if u.New.Wrapper != nil && len(u.Renamed()) > 0 {
		return nil
	}
	was, is := fieldpath.Root(u.Old.Body), fieldpath.Root(u.New.Body)
	return slices.DeleteFunc(was.Get("stringData").Keys(), func(key string) bool {
		return is.Get("stringData", key).Written || is.Get("data", key).Written || was.Get("data", key).Written
	})
}
