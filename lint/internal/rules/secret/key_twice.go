package secret

import (
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var secretKeyTwice = &check.Rule{
	ID: "secret/key-twice", Severity: lint.Warning,
	Summary: "A Secret has a key in both data and stringData",
	Doc:     "The API server accepts it, and keeps only the value in stringData.",
	Remedy:  "remove one of the two",
	Hooks:   check.Hooks{Object: checkKeyTwice},
}

func checkKeyTwice(p *check.Pass, o *simulate.Object) {
	secret := o.Manifest()
	if secret.GroupKind != workload.Secret {
		return
	}
	for _, key := range secret.Get("data").Keys() {
		if plain := secret.Get("stringData", key); plain.Written {
			f := finding.About(o, secret.Path.Key("data", key), "the key %q is in stringData too, so its value in data is dropped", key)
			f.Related = []lint.Related{{Place: o.LabelPlace(plain.Path), Message: "this value wins"}}
			p.Report(f)
		}
	}
}
