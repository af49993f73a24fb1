package network

import (
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var networkTypes = &check.Rule{
	ID: "network/policy-types", Severity: lint.Warning,
	Summary: "A NetworkPolicy's policyTypes do not match its rules",
	Doc: "Rules count only if policyTypes has their direction. Left out, it is Ingress, with Egress if there is an egress rule: " +
		"so `egress: []` leaves egress open, and egress rules alone also block all ingress. The last is not reported where another rendered policy limits the pods' ingress.",
	Remedy: "list in policyTypes each direction that the policy is to limit",
	Hooks:  check.Hooks{Render: checkPolicyTypes},
}

func checkPolicyTypes(p *check.Pass, r *simulate.Render) {
	g := workload.NewGraph(r)
	policies := g.Accepted(workload.NetworkPolicy)
	onlyEgress := func(policy workload.Object) bool {
		return len(policy.Items("spec", "policyTypes")) == 0 && policy.Get("spec", "ingress").Value == nil && policy.Isolates(workload.Outbound)
	}
	// closed has the selectors, by namespace, whose ingress some policy limits on purpose.
	closed := map[[2]string]bool{}
	for _, policy := range policies {
		if selector, _ := policy.PodSelector(); policy.Isolates(workload.Inbound) && !onlyEgress(policy) {
			closed[[2]string{policy.Namespace, selector.String()}] = true
		}
	}
	for _, policy := range policies {
		o := policy.Source
		types := policy.Get("spec", "policyTypes")
		for _, direction := range []workload.Direction{workload.Inbound, workload.Outbound} {
			switch rules := policy.Get("spec", direction.Rules); {
			case policy.Isolates(direction):
			case len(rules.Items()) > 0:
				p.Report(finding.About(o, types.Path, "policyTypes lacks %s, so the %s rules are ignored and that direction is open", direction.Type, direction.Rules))
			case rules.IsEmpty() && len(types.Items()) == 0:
				p.Report(finding.About(o, rules.Path, "egress is empty and there is no policyTypes, so egress is open, not closed"))
			}
		}
		if selector, _ := policy.PodSelector(); onlyEgress(policy) && !closed[[2]string{policy.Namespace, selector.String()}] && !closed[[2]string{policy.Namespace, ""}] {
			p.Report(finding.About(o, policy.Path.Key("spec", "egress"), "it has only egress rules and no policyTypes, so it also blocks all ingress"))
		}
	}
}
