package network

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var networkWidened = &check.Rule{
	ID: "network/widened", Severity: lint.Warning,
	Summary: "A null or an empty value changes what a NetworkPolicy allows",
	Doc: "Kubernetes reads a null rule, and null or empty peers, ports or labels, as \"everything\". That is the opposite of what a loop over an empty list intends. " +
		"A null namespaceSelector means the policy's own namespace, where {} means all. A rule, selector or matchLabels that is written as {} is deliberate.",
	Remedy:     "put the whole rule under `if len(x) > 0`; to mean everything, leave the field out",
	YAMLRemedy: "put the whole rule, not only its items, under the `if`; to mean everything, leave the field out",
	Hooks:      check.Hooks{Object: checkWidened},
}

func checkWidened(p *check.Pass, o *simulate.Object) {
	policy := workload.Of(o)
	if policy.GroupKind != workload.NetworkPolicy || !policy.Accepted() {
		return
	}
	judge := func(f fieldpath.Field, effect string) {
		if f.IsNull() {
			p.Report(finding.About(o, f.Path, "%s is null, so %s", f.Path, effect))
		} else if f.IsEmpty() && !o.WrittenEmpty(f.Path) {
			p.Report(finding.About(o, f.Path, "%s is empty, so %s", f.Path, effect))
		}
	}
	checkSelector := func(selector fieldpath.Field, effect string) {
		if len(selector.Items("matchExpressions")) == 0 {
			judge(selector.Get("matchLabels"), effect)
		}
	}
	checkSelector(policy.Get("spec", "podSelector"), "the policy applies to every pod of the namespace")
	for _, direction := range []workload.Direction{workload.Inbound, workload.Outbound} {
		if !policy.Isolates(direction) {
			continue
		}
		for _, rule := range policy.Items("spec", direction.Rules) {
			if rule.IsNull() {
				judge(rule, "the rule allows all traffic")
			}
			judge(rule.Get(direction.Peers), "the rule allows every address, not none")
			judge(rule.Get("ports"), "the rule allows every port, not none")
			for _, port := range rule.Items("ports") {
				for _, f := range []fieldpath.Field{port, port.Get("port")} {
					if f.IsNull() {
						judge(f, "the rule allows every port of the protocol")
					}
				}
			}
			for _, peer := range rule.Items(direction.Peers) {
				if namespaces := peer.Get("namespaceSelector"); namespaces.IsNull() && peer.Get("ipBlock").Value == nil {
					f := finding.About(o, namespaces.Path, "%s is null, which means the policy's own namespace, where {} means all", namespaces.Path)
					f.Remedy = "leave the field out, or write {}"
					p.Report(f)
				}
				checkSelector(peer.Get("podSelector"), "it selects every pod")
				checkSelector(peer.Get("namespaceSelector"), "it selects every namespace")
			}
		}
	}
}
