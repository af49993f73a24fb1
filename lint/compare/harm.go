package compare

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/lint/internal/review"
)

// deletion continues a sentence that says that a resource is not composed.
func deletion(u *review.Update) string {
	text := ", so Crossplane deletes the live object" + u.Lost()
	if u.Successor != nil {
		text += fmt.Sprintf("; its key seems to be renamed to %q", u.Successor.Key)
	}
	return text
}

// replacement says why the change of a field cannot be made to the live object, or is "".
func replacement(u *review.Update, path fieldpath.Path) string {
	touches := func(other fieldpath.Path) bool { return path.HasPrefix(other) || other.HasPrefix(path) }
	if u.Replaces() && (touches(fieldpath.New("kind")) || touches(fieldpath.New("apiVersion"))) {
		return "Crossplane creates an object of the new kind, and leaves the live one behind"
	}
	for _, change := range u.Managed() {
		switch {
		case !touches(change.Path):
		case change.Effect == managed.Strands:
			return "the provider adopts or creates another external resource, and leaves the old one behind"
		case change.Effect == managed.NeedsReplacement:
			return "that needs a new external resource, so the provider rejects the update"
		}
	}
	for _, one := range []*review.Update{u, u.Wrapped} {
		if one == nil {
			continue
		}
		for _, refusal := range one.Refusals {
			if refusal.Class == apply.Immutable && touches(one.New.InResource(refusal.Path)) {
				return "the API server rejects that update, so the live object would have to be replaced"
			}
		}
	}
	for _, inner := range u.Nested {
		harmed := inner.Old != nil && (inner.Deletes() || inner.Risk() != "")
		if harmed && touches(u.Blame(inner, "")) {
			return fmt.Sprintf("that XR then deletes or replaces its resource %q", inner.Old.Key)
		}
	}
	if inner := u.Wrapped; inner != nil {
		identity := []fieldpath.Path{fieldpath.New("kind"), fieldpath.New("metadata", "name"), fieldpath.New("metadata", "namespace")}
		if slices.ContainsFunc(identity, func(field fieldpath.Path) bool { return touches(inner.New.InResource(field)) }) {
			return "provider-kubernetes creates another object, and leaves the live one behind"
		}
	}
	return ""
}
