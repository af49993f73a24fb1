package change

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/review"
)

var changeName = &check.Rule{
	ID: "change/name", Severity: lint.Warning,
	Summary: "An object's name or namespace changes under the same key",
	Doc: "For a key that it has observed, Crossplane keeps the name and the namespace, and applies the new body to the old object. " +
		"Only new XRs get the new name, so references to it are broken in the existing ones. " +
		"provider-kubernetes does follow a manifest's new name, and leaves the old object behind.",
	Remedy: "keep the old one, or change the key too, so that Crossplane deletes the object and creates another",
	Hooks:  onUpdate(checkIgnoredNames),
}

func checkIgnoredNames(p *check.Pass, u *review.Update) {
	if u.Replaces() {
		return // change/kind says what becomes of the name
	}
	if u.Wrapped != nil && !u.StrandsData() {
		checkManifestIdentity(p, u.Wrapped)
	}
	for _, key := range u.Ignored() {
		at := fieldpath.New("metadata", key)
		if fieldpath.Text(u.New.Body, "metadata", key) == "" && fieldpath.Text(u.New.Body, "metadata", "generateName") != "" {
			at = fieldpath.New("metadata", "generateName")
		}
		p.Report(shownBy(u.After, finding.About(u.New, at,
			"the %s changes from %q to %q, but Crossplane keeps the old one in existing XRs, so only new ones get it",
			key, fieldpath.Text(u.Old.Sent, "metadata", key), fieldpath.Text(u.New.Sent, "metadata", key))))
	}
}

// checkManifestIdentity reports a wrapped manifest that now names another object.
func checkManifestIdentity(p *check.Pass, u *review.Update) {
	if !u.Existed() {
		return
	}
	var at fieldpath.Path
	if keys := u.RenamedInManifest(); len(keys) > 0 {
		at = fieldpath.New("metadata", keys[0])
	}
	if u.Replaces() {
		at = fieldpath.New("kind")
	}
	if at == nil {
		return
	}
	p.Report(shownBy(u.After, finding.About(u.New, at,
		"%s changes, so provider-kubernetes creates a new, empty object, and leaves the %s %q behind permanently", at, u.Old.GroupKind.Kind, u.Old.Name())))
}
