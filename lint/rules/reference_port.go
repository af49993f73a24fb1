package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/check"
	"github.com/cuegate/cuegate/internal/stage"
	"github.com/cuegate/cuegate/internal/workload"
	"github.com/cuegate/cuegate/lint"
)

var referencePort = &check.Rule{
	ID: "reference/port", Severity: lint.Warning,
	Summary: "A route or a Service names a port that its rendered backend lacks",
	Doc:     "Requests then fail. A route uses the Service's port, not the container's. A numbered targetPort is not judged, since a container may listen on a port that it does not declare.",
	Remedy:  "use one of the backend's ports",
	Hooks:   check.Hooks{Render: checkBackendPorts},
}

func checkBackendPorts(p *check.Pass, r *stage.Render) {
	g := workload.NewGraph(r)
	for _, o := range g.Objects {
		if !o.Accepted() {
			continue
		}
		for _, backend := range o.Backends() {
			service, rendered := g.Find(workload.Service, backend.Namespace, backend.Name.Text())
			if !rendered || !service.Accepted() || service.Text("spec", "type") == "ExternalName" || backend.Port.Value == nil {
				continue
			}
			if _, ok := service.ServicePort(backend.Port.Value); !ok {
				f := check.About(o.Source, backend.Port.Path, "the Service %q has no port %v; it has %s", service.Name, backend.Port.Value, servicePorts(service))
				f.Related = []lint.Related{{Place: service.Source.LabelPlace(service.Path.Key("spec", "ports")), Message: "its ports are set here"}}
				p.Report(f)
			}
		}
		if o.GroupKind == workload.Service {
			checkTargetPorts(p, g, o)
		}
	}
}

func servicePorts(service workload.Object) string {
	var ports []string
	for _, entry := range service.Items("spec", "ports") {
		ports = append(ports, strings.TrimSuffix(fmt.Sprintf("%d (%s)", entry.Get("port").Int(0), entry.Text("name")), " ()"))
	}
	if ports == nil {
		return "none"
	}
	return strings.Join(ports, ", ")
}

func checkTargetPorts(p *check.Pass, g *workload.Graph, service workload.Object) {
	selector, _ := service.PodSelector()
	if selector == nil {
		return
	}
	selected := g.Select(service.Namespace, selector)
	for _, entry := range service.Items("spec", "ports") {
		name := entry.Text("targetPort")
		serves := func(pods workload.Pods) bool {
			_, ok := pods.Port(name)
			return ok || !pods.Owner.Accepted()
		}
		servesLater := func(later *workload.Graph) bool {
			return slices.ContainsFunc(later.Select(service.Namespace, selector), serves)
		}
		if name != "" && len(selected) > 0 && !slices.ContainsFunc(selected, serves) && !g.HasOperator() && !g.Later(servesLater) {
			p.Report(check.About(service.Source, entry.Path.Key("targetPort"), "no container of %s has a port called %q, so the port has no endpoints", selected[0].Owner.Source, name))
		}
	}
}
