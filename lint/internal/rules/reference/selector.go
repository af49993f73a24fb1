package reference

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var referenceSelector = &check.Rule{
	ID: "reference/selector", Severity: lint.Warning,
	Summary: "A Service, a disruption budget or a NetworkPolicy selects none of the composed pods",
	Doc: "It then serves, protects or limits nothing. A selector is not reported if the API renders no pods in that namespace, the XR supplies the labels, " +
		"a later reconcile renders the pods, or a controller may make or label them.",
	Remedy: "make the selector and the pods' labels from one definition",
	Hooks:  check.Hooks{Relational: true, Render: checkPodSelectors},
}

// controllerLabels are those that Kubernetes' controllers add to pods.
var controllerLabels = []string{
	"statefulset.kubernetes.io/", "apps.kubernetes.io/", "batch.kubernetes.io/", "job-name", "controller-", "pod-template-", "rollouts-pod-template-hash",
}

func checkPodSelectors(p *check.Pass, r *simulate.Render) {
	g := workload.NewGraph(r)
	for _, o := range g.Objects {
		selector, field := o.PodSelector()
		if selector == nil || !o.Accepted() {
			continue
		}
		selects := func(g *workload.Graph) bool { return len(g.Select(o.Namespace, selector)) > 0 }
		if selects(g) {
			continue
		}
		all := g.Select(o.Namespace, labels.Everything())
		if len(all) == 0 || g.HasOperator() {
			continue
		}
		requirements, _ := selector.Requirements()
		unmet := func(pods workload.Pods) labels.Requirements {
			return slices.DeleteFunc(slices.Clone(requirements), func(q labels.Requirement) bool { return q.Matches(pods.Labels()) })
		}
		nearest := slices.MinFunc(all, func(a, b workload.Pods) int { return len(unmet(a)) - len(unmet(b)) })
		missed := slices.DeleteFunc(unmet(nearest), func(q labels.Requirement) bool {
			return slices.ContainsFunc(controllerLabels, func(prefix string) bool { return strings.HasPrefix(q.Key(), prefix) }) ||
				slices.ContainsFunc(q.ValuesUnsorted(), g.Given)
		})
		if len(missed) == 0 || !nearest.Owner.Accepted() || g.Later(selects) {
			continue
		}
		at := field.Path
		for _, entry := range []fieldpath.Field{field.Get(missed[0].Key()), field.Get("matchLabels", missed[0].Key())} {
			if entry.Written {
				at = entry.Path
			}
		}
		f := finding.About(o.Source, at, "it selects none of the %s's pods: those of %s lack %s", p.Say("module", "Composition"), nearest.Owner.Source, missed[0].String())
		f.Related = []lint.Related{{Place: nearest.Owner.Source.Place(nearest.Template.Path.Key("metadata", "labels")), Message: "their labels are set here"}}
		p.Report(f)
	}
}
