package component

import (
	"slices"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var componentOrder = &check.Rule{
	ID: "component/order", Severity: lint.Warning,
	Summary:    "The API installs a CRD that a workload needs, and nothing makes the workload wait",
	Doc:        "Crossplane applies all of a render at once, so the controller crash-loops until the CRD is established. #Kinds holds back objects of the kind, not the workloads that watch it.",
	Remedy:     "render the workload only once input.observedResources shows the CRD established, or the workload itself",
	YAMLRemedy: "compose the workload only once .observed.resources shows the CRD established, or the workload itself",
	Hooks:      check.Hooks{Relational: true, Render: checkComponentOrder},
}

func checkComponentOrder(p *check.Pass, r *simulate.Render) {
	isNew := func(o *simulate.Object) bool { return r.Input.Observed[o.Key] == nil }
	for _, d := range crdDemands(r, r.Uses()) {
		installers := d.serving.Installers
		pending := slices.IndexFunc(installers, isNew)
		// An operator that installs its own CRDs has nothing to wait for.
		early := slices.IndexFunc(d.by, func(c simulate.Container) bool {
			return isNew(c.Object) && !c.Object.Held && !slices.Contains(installers, c.Object)
		})
		if pending < 0 || early < 0 || !d.serving.Serves(d.need.Version) {
			continue
		}
		d.container = d.by[early]
		f := d.finding(d.container.Path, installers[pending].Key, "needs the kind %s, says %s, and does not wait for resource %q to install it", d.kind(), d.contract.Source, installers[pending].Key)
		f.Related = append(f.Related, lint.Related{Place: installers[pending].KeyPlace(), Message: "the kind is installed here"})
		p.Report(f)
	}
}
