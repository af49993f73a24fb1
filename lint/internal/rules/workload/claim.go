package workload

import (
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var workloadClaim = &check.Rule{
	ID: "workload/unshared-claim", Severity: lint.Warning,
	Summary: "Several replicas mount a PersistentVolumeClaim that cannot be shared",
	Doc:     "A ReadWriteOnce claim attaches to one node, so a pod that lands on another never starts. Pods that are pinned to one node are not reported, unless the claim is ReadWriteOncePod.",
	Remedy:  "give the claim ReadWriteMany, keep to one replica, or use a StatefulSet's claim templates",
	Hooks:   check.Hooks{Render: checkUnsharedClaims},
}

func checkUnsharedClaims(p *check.Pass, r *simulate.Render) {
	g := workload.NewGraph(r)
	for _, o := range g.Objects {
		pods, _ := o.Pods()
		if !workload.Scales(o.GroupKind) || !o.Accepted() {
			continue
		}
		_, most := g.Replicas(o)
		if most.N < 2 {
			continue
		}
		for _, mount := range g.UnsharedClaims(pods) {
			claim := mount.Claim
			f := finding.About(o.Source, mount.Name.Path, "it runs up to %d pods, which cannot share the %v claim %q", most.N, mount.Mode, claim.Name)
			f.Related = []lint.Related{
				{Place: most.Object.Source.Place(most.Field.Path), Message: "the replicas are set here"},
				{Place: claim.Source.Place(claim.Path.Key("spec", "accessModes")), Message: "the access mode is set here"},
			}
			p.Report(f)
		}
	}
}
