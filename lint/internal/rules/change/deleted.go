package change

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/review"
)

var changeDeleted = &check.Rule{
	ID: "change/deleted", Severity: lint.Warning,
	Summary:     "Removing or renaming a resource key deletes a live object",
	Doc:         "Crossplane identifies a composed resource by its key, which is its resource name in a Composition. When the key is removed, it deletes the object in every XR, even if another key makes one of the same name.",
	Remedy:      "keep the key; " + accept,
	FollowsFrom: []string{"change/data-loss"},
	Hooks: onUpdate(func(p *check.Pass, u *review.Update) {
		if !u.Deletes() || u.Lost() != "" {
			return
		}
		// One rename is one finding, though some XRs orphan the resource and others do not.
		f := deletion(u, "")
		if u.LeavesBehind() {
			f = deletion(u, ", and leaves its external resource behind with nothing to manage it")
		}
		if !slices.ContainsFunc(p.Causes(), func(graver lint.Finding) bool { return graver.Cause == f.Cause }) {
			p.Report(f)
		}
	}),
}

func deletion(u *review.Update, lost string) lint.Finding {
	object := fmt.Sprintf("%s %q", u.Old.GroupKind.Kind, u.Old.Name())
	// The keys that one loop makes are one cause.
	f := lint.Finding{Resource: u.Old.Key, Cause: u.Old.KeyPlace().String()}
	switch {
	case u.Successor != nil:
		f.Place = u.Successor.KeyPlace()
		f.Resource = u.Successor.Key
		f.Message = fmt.Sprintf("the key %q seems to be renamed to %q, so Crossplane deletes the live %s%s; the new key gets a new object", u.Old.Key, u.Successor.Key, object, lost)
	case u.Gap != nil:
		f.Place = u.StillAt.Or(u.Gap.Place)
		f.Message = fmt.Sprintf("the key %q is no longer rendered, and step %q cannot be run in full, so Crossplane may delete the live %s%s", u.Old.Key, u.Gap.Step, object, lost)
	case !u.StillAt.IsZero():
		f.Place = u.StillAt
		f.Message = fmt.Sprintf("the key %q is no longer rendered for some XRs that have it, so Crossplane deletes the live %s%s", u.Old.Key, object, lost)
	default:
		f.Place = u.After.Result.LabelPlace(fieldpath.New("resources"))
		f.Message = fmt.Sprintf("the key %q is no longer rendered, so Crossplane deletes the live %s%s", u.Old.Key, object, lost)
	}
	return shownBy(u.After, f)
}
