package workload

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var workloadNullLabel = &check.Rule{
	ID: "workload/null-label", Severity: lint.Warning,
	Summary: "A label of a pod or of a selector is null",
	Doc:     "It is stored as the empty string, not left out, so a selector then asks for an empty label. An object's own labels are left to compose/metadata.",
	Remedy:  "leave the key out with an `if`",
	Hooks:   check.Hooks{Object: checkNullLabels},
}

func checkNullLabels(p *check.Pass, o *simulate.Object) {
	made := workload.Of(o)
	if !made.BuiltIn() || !made.Accepted() {
		return
	}
	sets := []fieldpath.Field{made.Get("spec", "selector", "matchLabels"), made.Get("spec", "podSelector", "matchLabels")}
	if made.GroupKind == workload.Service {
		sets = append(sets, made.Get("spec", "selector"))
	}
	if pods, ok := made.Pods(); ok {
		sets = append(sets, pods.Template.Get("spec", "nodeSelector"))
		if len(pods.Template.Path) > 0 {
			sets = append(sets, pods.Template.Get("metadata", "labels"))
		}
	}
	for _, direction := range []workload.Direction{workload.Inbound, workload.Outbound} {
		for _, rule := range made.Items("spec", direction.Rules) {
			for _, peer := range rule.Items(direction.Peers) {
				sets = append(sets, peer.Get("podSelector", "matchLabels"), peer.Get("namespaceSelector", "matchLabels"))
			}
		}
	}
	for _, set := range sets {
		for _, key := range set.Keys() {
			if label := set.Get(key); label.IsNull() {
				p.Report(finding.About(o, label.Path, "%s is null, which is stored as the empty string, not left out", label.Path))
			}
		}
	}
}
