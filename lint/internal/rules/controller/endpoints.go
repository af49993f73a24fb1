package controller

import (
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var controllerEndpoints = &check.Rule{
	ID: "controller/foreign-pods", Severity: lint.Warning,
	Summary: "A Service also selects pods that do not serve it",
	Doc: "Every ready pod that matches becomes an endpoint, so a share of the requests fails. Pods count as not serving it if another workload " +
		"declares a target port and they declare none, or if they are a Job's. A target port that is a name keeps such pods out.",
	Remedy: "add a label that only the serving pods have to the selector, or give targetPort as the name of their port",
	Hooks:  check.Hooks{Render: checkEndpoints},
}

func checkEndpoints(p *check.Pass, r *simulate.Render) {
	g := workload.NewGraph(r)
	for _, service := range g.Accepted(workload.Service) {
		selector, field := service.PodSelector()
		// A headless Service gives pods their names, whatever they serve.
		if selector == nil || service.Text("spec", "clusterIP") == "None" {
			continue
		}
		selected := g.Select(service.Namespace, selector)
		ports := service.Items("spec", "ports")
		byNumber := slices.ContainsFunc(ports, func(port fieldpath.Field) bool { return port.Text("targetPort") == "" })
		if len(selected) < 2 || !byNumber {
			continue
		}
		serves := func(pods workload.Pods) bool {
			return slices.ContainsFunc(ports, func(port fieldpath.Field) bool { return declares(pods, port) })
		}
		isJob := func(pods workload.Pods) bool { return pods.Owner.GroupKind.Group == "batch" }
		someServe := slices.ContainsFunc(selected, serves)
		onlyJobs := !slices.ContainsFunc(selected, func(pods workload.Pods) bool { return !isJob(pods) })
		for _, pods := range selected {
			if serves(pods) || !someServe && (!isJob(pods) || onlyJobs) {
				continue
			}
			f := finding.About(service.Source, field.Path, "it also selects the pods of %s, which do not listen on its target port, so a share of its requests fails", pods.Owner.Source)
			f.Related = []lint.Related{{Place: pods.Owner.Source.Place(pods.Template.Path.Key("metadata", "labels")), Message: "these labels match"}}
			p.Report(f)
			break
		}
	}
}

// declares reports whether some container has the port that an entry of a Service's ports leads to.
func declares(pods workload.Pods, entry fieldpath.Field) bool {
	target, found := pods.Target(entry)
	return found && slices.ContainsFunc(pods.Containers(), func(container fieldpath.Field) bool {
		return slices.ContainsFunc(container.Items("ports"), func(port fieldpath.Field) bool { return port.Get("containerPort").Int(0) == target })
	})
}
