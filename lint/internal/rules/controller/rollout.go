package controller

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var controllerRollout = &check.Rule{
	ID: "controller/rollout-deadlock", Severity: lint.Warning,
	Summary: "A rolling update needs two pods on a PersistentVolumeClaim that attaches to one node",
	Doc: "With one replica, a rolling update starts the new pod before it stops the old. On another node the new pod cannot attach a ReadWriteOnce claim, " +
		"so the old one never stops. Pods that are pinned to one node are not reported, unless the claim is ReadWriteOncePod.",
	Remedy: "set spec.strategy.type to Recreate",
	Hooks:  check.Hooks{Render: checkRollouts},
}

func checkRollouts(p *check.Pass, r *simulate.Render) {
	g := workload.NewGraph(r)
	for _, o := range g.Accepted(workload.Deployment) {
		// More replicas cannot share the claim at any time, which workload/unshared-claim says.
		if _, most := g.Replicas(o); most.N != 1 || stopsOldPodFirst(o.Get("spec", "strategy")) {
			continue
		}
		pods, _ := o.Pods()
		for _, mount := range g.UnsharedClaims(pods) {
			f := finding.About(o.Source, mount.Name.Path,
				"an update starts the new pod while the old one holds the %s claim %q, so the rollout can hang forever", mount.Mode, mount.Claim.Name)
			f.Related = []lint.Related{{Place: mount.Claim.Source.Place(mount.Claim.Path.Key("spec", "accessModes")), Message: "the access mode is set here"}}
			p.Report(f)
			break
		}
	}
}

// stopsOldPodFirst reports whether the strategy lets a single replica be unavailable.
func stopsOldPodFirst(strategy fieldpath.Field) bool {
	scaled := func(name string, roundUp bool) int {
		value := intstr.FromString("25%")
		switch field := strategy.Get("rollingUpdate", name); field.Value.(type) {
		case string:
			value = intstr.FromString(field.Text())
		case int64:
			value = intstr.FromInt(int(field.Int(0)))
		}
		count, _ := intstr.GetScaledValueFromIntOrPercent(&value, 1, roundUp) // the API server has accepted it
		return count
	}
	return strategy.Text("type") == "Recreate" || scaled("maxUnavailable", false) > 0 || scaled("maxSurge", true) == 0
}
