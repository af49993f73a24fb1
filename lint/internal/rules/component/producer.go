package component

import (
	"fmt"

	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var componentProducer = &check.Rule{
	ID: "component/producer", Severity: lint.Error,
	Summary: "A component needs a Secret or ConfigMap that has no producer",
	Doc: "A producer is the rendered object itself, an ExternalSecret, a Certificate or the like, or an entry of #Requires. " +
		"One that the XR renders later, once the cluster is as a fixture describes it, counts too.",
	Remedy:     "render it or, if someone else makes it, declare it in #Requires",
	YAMLRemedy: "compose it or, if someone else makes it, add a cuegate:ignore comment to this line",
	Hooks:      check.Hooks{Relational: true, Render: checkRequiredObjects},
}

func checkRequiredObjects(p *check.Pass, r *simulate.Render) {
	for _, d := range objectDemands(r) {
		if d.supply.Exists() {
			continue
		}
		where := ""
		if d.Namespace != "" {
			where = fmt.Sprintf(" in the namespace %q", d.Namespace)
		}
		hint := ""
		if near := suggest.Closest(d.Name, d.index.Names(d.Kind)); near != "" {
			hint = fmt.Sprintf("; the API produces %q", near)
		}
		p.Report(d.finding(d.container.Path, d.String(), "needs %s%s, says %s, and nothing produces it%s", d, where, d.contract.Source, hint))
	}
}
