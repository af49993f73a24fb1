package change

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/review"
)

var changeKind = &check.Rule{
	ID: "change/kind", Severity: lint.Warning,
	Summary: "An object's kind or API group changes under the same key",
	Doc:     "Crossplane creates the new kind under the old name, and forgets the old object, which stays until the XR is deleted.",
	Remedy:  "give the new kind a new key, so that Crossplane deletes the old object",
	Hooks:   onUpdate(checkReplacedKinds),
}

func checkReplacedKinds(p *check.Pass, u *review.Update) {
	if !u.Replaces() {
		return
	}
	at := fieldpath.New("kind")
	was := u.Old.GroupKind.Kind
	if was == u.New.GroupKind.Kind {
		at, was = fieldpath.New("apiVersion"), u.Old.GroupKind.String()
	}
	p.Report(shownBy(u.After, finding.About(u.New, at,
		"this key held a %s; in existing XRs Crossplane creates the %s under the old name, %q, and leaves the old object behind until the XR is deleted",
		was, u.New.GroupKind.Kind, u.Old.Name())))
}
