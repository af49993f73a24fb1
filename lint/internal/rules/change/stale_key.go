package change

import (
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/review"
)

var changeStaleKey = &check.Rule{
	ID: "change/stale-key", Severity: lint.Warning,
	Summary: "A key leaves a Secret's stringData, and stays in the live Secret",
	Doc: "The API server moves stringData into data, where the keys belong to no field manager, so a later apply does not remove them. " +
		"A credential that was meant to be withdrawn is still handed to every pod.",
	Remedy: "release the key under data, in base64, first, and remove it in a later release; or delete it from each live Secret by hand",
	Hooks:  onUpdate(checkStaleKeys),
}

func checkStaleKeys(p *check.Pass, u *review.Update) {
	if keys := u.StaleKeys(); len(keys) > 0 {
		f := finding.About(u.Inner().New, fieldpath.New("stringData"), "%s is no longer in stringData, but stays in the Secret of every existing XR", strings.Join(keys, ", "))
		p.Report(shownBy(u.After, f))
	}
}
