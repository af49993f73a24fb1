package policy

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var policySecret = &check.Rule{
	ID: "policy/secret", Severity: lint.Error,
	Summary: "A rendered Secret carries values",
	Doc:     "Off until policy.forbidSecretValues is set. Such values pass through the API's source or the XR, and through Crossplane. A Secret with no values, for a controller to fill, is allowed.",
	Remedy:  "compose an ExternalSecret, or refer to a Secret that is made elsewhere",
	Hooks:   check.Hooks{Object: checkSecretValues, Enabled: func(p *check.Pass) bool { return p.Config.Policy.ForbidSecretValues }},
}

func checkSecretValues(p *check.Pass, o *simulate.Object) {
	secret := o.Manifest()
	if secret.GroupKind != workload.Secret {
		return
	}
	for _, key := range []string{"stringData", "data"} {
		if values := secret.Get(key); len(values.Keys()) > 0 {
			reportBreach(p, finding.About(o, values.Path, "it carries values in %s, which the platform forbids", key), fieldpath.New("forbidSecretValues"))
			return
		}
	}
}
