package network

import (
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var networkCilium = &check.Rule{
	ID: "network/cilium", Severity: lint.Warning,
	Summary: "Cilium would not enforce a policy",
	Doc:     "Its agent drops a policy with no selector or no rule, and empty lists are no rule. A selector has only matchLabels and matchExpressions. What the CRD rejects, where there is one, is left to object/invalid.",
	Remedy:  "give it an endpointSelector and a rule; `ingress: [{}]` denies all ingress",
	Hooks:   check.Hooks{Object: checkCilium},
}

var (
	ciliumDirections  = []string{"ingress", "ingressDeny", "egress", "egressDeny"}
	labelSelectorKeys = []string{"matchLabels", "matchExpressions"}
)

func checkCilium(p *check.Pass, o *simulate.Object) {
	policy := workload.Of(o)
	kind := policy.GroupKind
	if kind.Group != "cilium.io" || kind.Kind != "CiliumNetworkPolicy" && kind.Kind != "CiliumClusterwideNetworkPolicy" || !policy.Accepted() {
		return
	}
	specs := policy.Items("specs")
	if spec := policy.Get("spec"); spec.Value != nil || len(specs) == 0 {
		specs = append(specs, spec)
	}
	for _, spec := range specs {
		selectors := []fieldpath.Field{spec.Get("endpointSelector"), spec.Get("nodeSelector")}
		if selectors[0].Value == nil && selectors[1].Value == nil {
			p.Report(finding.About(o, spec.Path, "%s has no endpointSelector, so Cilium drops the policy", spec.Path))
		}
		ruled := false
		for _, direction := range ciliumDirections {
			for _, rule := range spec.Items(direction) {
				ruled, selectors = true, slices.Concat(selectors, rule.Items("fromEndpoints"), rule.Items("toEndpoints"), rule.Items("fromNodes"), rule.Items("toNodes"))
			}
		}
		if !ruled {
			p.Report(finding.About(o, spec.Path, "%s has no rule, so Cilium drops the policy, and it denies nothing", spec.Path))
		}
		for _, selector := range selectors {
			for _, key := range selector.Keys() {
				if at := selector.Path.Key(key); !slices.Contains(labelSelectorKeys, key) {
					f := finding.About(o, at, "a selector has no field %q%s", key, suggest.DidYouMean(key, labelSelectorKeys))
					f.Place = o.LabelPlace(at)
					f.Remedy = "put labels under matchLabels"
					p.Report(f)
				}
			}
		}
	}
}
