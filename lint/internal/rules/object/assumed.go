package object

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/kubeversion"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var objectAssumed = &check.Rule{
	ID: "object/assumed", Severity: lint.Notice,
	Summary: "The target Kubernetes version is older than cuegate's validation code",
	Doc: "For 1.32 and 1.33, the served kinds and the Pod Security Standards are the target's own. Fields, feature gates and CEL libraries are those of 1.34, " +
		"so something that is new since the target passes here, and the cluster drops or rejects it.",
	Remedy: "run `cuegate check --live` against such a cluster",
	Hooks:  check.Hooks{API: checkAssumed},
}

func checkAssumed(p *check.Pass) error {
	if assumed := kubeversion.Assumed(); assumed != "" && !p.Options.Live {
		p.Reportf(p.Config.Place(fieldpath.New("kubernetes")).Or(p.Top),
			"Kubernetes %s is assumed to have the fields and the validation of %s; what is new since %[1]s was not checked", kubeversion.String(), assumed)
	}
	return nil
}
