package workload

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var workloadBudget = &check.Rule{
	ID: "workload/budget", Severity: lint.Warning,
	Summary: "A disruption budget allows no eviction at the fewest replicas",
	Doc:     "Draining the node then waits forever, and so does a cluster upgrade. Percentages are rounded up, as Kubernetes does. The fewest replicas are the autoscaler's minimum, where there is one.",
	Remedy:  "use `maxUnavailable: 1`, or render the budget only for more replicas",
	Hooks:   check.Hooks{Render: checkBudgets},
}

func checkBudgets(p *check.Pass, r *simulate.Render) {
	g := workload.NewGraph(r)
	for _, budget := range g.Accepted(workload.Budget) {
		total, counts := budgetedPods(g, budget)
		if total == 0 {
			continue
		}
		limit := budget.Get("spec", "minAvailable")
		evictions := total - scaledToPods(limit, total)
		if most := budget.Get("spec", "maxUnavailable"); most.Value != nil {
			limit, evictions = most, scaledToPods(most, total)
		}
		if evictions <= 0 {
			f := finding.About(budget.Source, limit.Path, "%s is %v and the replicas can be as few as %d, so no pod can be evicted and a node drain hangs", limit.Path, limit.Value, total)
			for _, count := range counts {
				f.Related = append(f.Related, lint.Related{Place: count.Object.Source.Place(count.Field.Path), Message: "the replicas are set here"})
			}
			p.Report(f)
		}
	}
}

// budgetedPods returns the fewest pods that a budget covers, or 0 where that is not known.
func budgetedPods(g *workload.Graph, budget workload.Object) (total int, counts []workload.Count) {
	selector, _ := budget.PodSelector()
	if selector == nil || selector.Empty() {
		return 0, nil
	}
	for _, pods := range g.Select(budget.Namespace, selector) {
		fewest, _ := g.Replicas(pods.Owner)
		countIsUnset := fewest.Object.GroupKind != workload.Autoscaler && !fewest.Field.Written
		if !workload.Scales(pods.Owner.GroupKind) || !pods.Owner.Accepted() || countIsUnset && g.HasOperator() {
			return 0, nil
		}
		total = total + int(fewest.N)
		counts = append(counts, fewest)
	}
	return total, counts
}

func scaledToPods(limit fieldpath.Field, total int) int {
	if limit.Text() == "" {
		return int(limit.Int(0))
	}
	n, _ := intstr.GetScaledValueFromIntOrPercent(new(intstr.FromString(limit.Text())), total, true) // the server accepted it
	return n
}
