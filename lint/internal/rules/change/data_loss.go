package change

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/review"
)

var changeDataLoss = &check.Rule{
	ID: "change/data-loss", Severity: lint.Error,
	Summary: "A dropped or renamed key deletes an object that holds data",
	Doc: "Crossplane knows an object by its key. When the key goes, it deletes the object, even if another key makes one of the same name. " +
		"Claims, namespaces, CRDs and StatefulSets with claims hold data, as do custom kinds named like a bucket or a database, unless they orphan it.",
	Remedy: "keep the key, or move the data first; " + acknowledge,
	Hooks: onUpdate(func(p *check.Pass, u *review.Update) {
		if lost := u.DataLost(); lost != "" {
			p.Report(deletion(p, u, ", and with it "+lost))
		}
	}),
}
