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
		"Only new composites get the new name, so whatever refers to it dangles in the others.",
	Remedy: "keep the old one, or change the key too, so that Crossplane deletes the object and creates another",
	Hooks:  onUpdate(checkIgnoredNames),
}

func checkIgnoredNames(p *check.Pass, u *review.Update) {
	if u.Replaces() {
		return // change/kind says what becomes of the name
	}
	for _, key := range u.Ignored() {
		at := fieldpath.New("metadata", key)
		if fieldpath.Text(u.New.Body, "metadata", key) == "" && fieldpath.Text(u.New.Body, "metadata", "generateName") != "" {
			at = fieldpath.New("metadata", "generateName")
		}
		p.Report(shownBy(u.After, finding.About(u.New, at,
			"the %s changes from %q to %q, but Crossplane keeps the old one in existing composites, so only new ones get it",
			key, fieldpath.Text(u.Old.Sent, "metadata", key), fieldpath.Text(u.New.Sent, "metadata", key))))
	}
}
