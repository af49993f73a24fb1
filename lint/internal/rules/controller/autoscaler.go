package controller

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/lifecycle"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var controllerReplicas = &check.Rule{
	ID: "controller/replicas", Severity: lint.Warning,
	Summary: "A workload sets replicas, and has an autoscaler",
	Doc: "Crossplane applies with force, so it sets the count back each time the autoscaler changes it. " +
		"A count that follows the observed one is not reported, and neither is 0, which switches an autoscaler off.",
	Remedy: "leave replicas out wherever the autoscaler is rendered",
	Hooks:  check.Hooks{Render: checkReplicas},
}

var scaledObject = schema.GroupKind{Group: "keda.sh", Kind: "ScaledObject"}

// targetOf returns the rendered workload that an autoscaler scales.
func targetOf(g *workload.Graph, scaler workload.Object) (workload.Object, bool) {
	kind, name := scaler.ScaleTarget()
	if scaler.GroupKind == scaledObject {
		kind.Kind = cmp.Or(kind.Kind, "Deployment")
		kind.Group = cmp.Or(kind.Group, "apps")
	}
	target, found := g.Find(kind, scaler.Namespace, name.Text())
	return target, found && target.Accepted()
}

func checkReplicas(p *check.Pass, r *simulate.Render) {
	g := workload.NewGraph(r)
	for _, scaler := range slices.Concat(g.Accepted(workload.Autoscaler), g.Accepted(scaledObject)) {
		target, found := targetOf(g, scaler)
		if !found || !isKeptUp(target) {
			continue
		}
		replicas := target.Get("spec", "replicas")
		count := replicas.Int(0)
		isPinned := scaler.Get("spec", "minReplicas").Int(1) == count && scaler.Get("spec", "maxReplicas").Int(0) == count
		if count == 0 || isPinned || lifecycle.Follows(target.Source, replicas.Path) {
			continue
		}
		f := finding.About(target.Source, replicas.Path, "each time %s scales it, Crossplane sets spec.replicas back to %d", scaler.Source, count)
		f.Related = []lint.Related{{Place: scaler.Source.Place(scaler.Path.Key("spec", "scaleTargetRef")), Message: "the autoscaler names it here"}}
		p.Report(f)
	}
}

var controllerUtilization = &check.Rule{
	ID: "controller/utilization", Severity: lint.Warning,
	Summary: "An autoscaler has a utilization target, and a container has no request",
	Doc: "Utilization is a share of the request. If one container of the pod lacks it, the autoscaler gets no value and never scales. " +
		"A limit counts, since it becomes the request.",
	Remedy: "give every container a request for the resource, or use an AverageValue or ContainerResource target",
	Hooks:  check.Hooks{Render: checkUtilization},
}

// utilization is a target that is a share of a request. With no container it is about them all.
type utilization struct {
	resource, container string
	path                fieldpath.Path
}

func utilizationsOf(scaler workload.Object) []utilization {
	metrics := scaler.Items("spec", "metrics")
	if len(metrics) == 0 {
		return []utilization{{resource: "cpu", path: scaler.Path.Key("spec")}} // the API server's default, and all that v1 has
	}
	var all []utilization
	for _, metric := range metrics {
		for _, source := range []fieldpath.Field{metric.Get("resource"), metric.Get("containerResource")} {
			if source.Get("target", "averageUtilization").Value != nil {
				all = append(all, utilization{resource: source.Text("name"), container: source.Text("container"), path: source.Path})
			}
		}
	}
	return all
}

func checkUtilization(p *check.Pass, r *simulate.Render) {
	g := workload.NewGraph(r)
	for _, scaler := range g.Accepted(workload.Autoscaler) {
		target, found := targetOf(g, scaler)
		pods, hasPods := target.Pods()
		// A LimitRange gives containers their requests.
		if !found || !hasPods || len(g.Names(schema.GroupKind{Kind: "LimitRange"})) > 0 {
			continue
		}
		for _, u := range utilizationsOf(scaler) {
			container, lacks := withoutRequest(pods, u)
			if !lacks {
				continue
			}
			f := finding.About(target.Source, container.Path.Key("resources", "requests", u.resource),
				"container %q has no %s request, so %s cannot work out its utilization, and never scales on it", container.Text("name"), u.resource, scaler.Source)
			if !container.Get("resources").Written {
				f.Place = target.Source.Place(container.Path.Key("name"))
			}
			f.Related = []lint.Related{{Place: scaler.Source.Place(u.path), Message: "the target is set here"}}
			p.Report(f)
		}
	}
}

func withoutRequest(pods workload.Pods, u utilization) (fieldpath.Field, bool) {
	requests := func(holder fieldpath.Field) bool {
		return holder.Get("resources", "requests", u.resource).Value != nil || holder.Get("resources", "limits", u.resource).Value != nil
	}
	spec := pods.Template.Get("spec")
	if u.container == "" && requests(spec) {
		return fieldpath.Field{}, false
	}
	sidecars := slices.DeleteFunc(spec.Items("initContainers"), func(c fieldpath.Field) bool { return c.Text("restartPolicy") != "Always" })
	for _, container := range append(spec.Items("containers"), sidecars...) {
		if (u.container == "" || u.container == container.Text("name")) && !requests(container) {
			return container, true
		}
	}
	return fieldpath.Field{}, false
}
