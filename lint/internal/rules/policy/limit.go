package policy

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var policyLimit = &check.Rule{
	ID: "policy/limit", Severity: lint.Error,
	Summary:    "Replicas or storage are above the platform's cap",
	Doc:        "Off until policy.maxReplicas or policy.maxStorage is set. It covers workloads, autoscalers' maximums, claims, claim templates and ephemeral volumes.",
	Remedy:     "lower the value, or give its field a maximum in #Spec",
	YAMLRemedy: "lower the value, or give its field a maximum in the XRD",
	Hooks: check.Hooks{Object: checkCaps, Enabled: func(p *check.Pass) bool {
		return p.Config.Policy.MaxReplicas != nil || p.Config.Policy.MaxStorage != ""
	}},
}

func checkCaps(p *check.Pass, o *simulate.Object) {
	set := p.Config.Policy
	made := workload.Of(o)
	var count fieldpath.Field
	if workload.Scales(made.GroupKind) {
		count = made.Get("spec", "replicas")
	} else if made.GroupKind == workload.Autoscaler {
		count = made.Get("spec", "maxReplicas")
	}
	if set.MaxReplicas != nil && count.Int(0) > *set.MaxReplicas {
		reportBreach(p, finding.About(o, count.Path, "%s is %d, but the platform allows at most %d", count.Path, count.Value, *set.MaxReplicas), fieldpath.New("maxReplicas"))
	}
	if set.MaxStorage == "" {
		return
	}
	most := resource.MustParse(set.MaxStorage) // the configuration was validated
	for _, claim := range made.ClaimSpecs() {
		request := claim.Get("resources", "requests", "storage")
		if size, err := resource.ParseQuantity(fmt.Sprint(request.Value)); err == nil && size.Cmp(most) > 0 {
			reportBreach(p, finding.About(o, request.Path, "it claims %v of storage, but the platform allows at most %s", request.Value, set.MaxStorage), fieldpath.New("maxStorage"))
		}
	}
}
