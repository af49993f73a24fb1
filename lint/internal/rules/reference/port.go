package reference

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var referencePort = &check.Rule{
	ID: "reference/port", Severity: lint.Warning,
	Summary: "A route or a Service names a port that its rendered backend lacks, or a probe one that its container lacks",
	Doc: "Requests then fail. A route uses the Service's port, not the container's. A probe or a lifecycle hook sees only the ports of its own container. " +
		"A container's port that is given by number is not checked, since it may listen on one that it does not declare.",
	Remedy: "use one of the backend's ports",
	Hooks:  check.Hooks{Relational: true, Render: checkBackendPorts},
}

func checkBackendPorts(p *check.Pass, r *simulate.Render) {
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
				f := finding.About(o.Source, backend.Port.Path, "the Service %q has no port %v; it has %s", service.Name, backend.Port.Value, servicePorts(service))
				f.Related = []lint.Related{{Place: service.Source.LabelPlace(service.Path.Key("spec", "ports")), Message: "its ports are set here"}}
				p.Report(f)
			}
		}
		if o.GroupKind == workload.Service {
			checkTargetPorts(p, g, o)
		}
		// Knative rewrites its probes.
		if pods, ok := o.Pods(); ok && (o.BuiltIn() || workload.Scales(o.GroupKind)) {
			for _, container := range pods.Containers() {
				checkHandlerPorts(p, o, container)
			}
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
		isMissing := name != "" && len(selected) > 0 && !slices.ContainsFunc(selected, serves)
		if isMissing && !g.HasOperator() && !g.Later(servesLater) {
			p.Report(finding.About(service.Source, entry.Path.Key("targetPort"), "no container of %s has a port called %q, so the port has no endpoints", selected[0].Owner.Source, name))
		}
	}
}

// portHandlers lists where a container can name one of its ports, and what a wrong name does.
var portHandlers = []struct {
	keys   []string
	effect string
}{
	{[]string{"startupProbe"}, "it never counts as started"},
	{[]string{"readinessProbe"}, "it is never ready"},
	{[]string{"livenessProbe"}, "the probe never runs"},
	{[]string{"lifecycle", "postStart"}, "the hook fails and it is killed"},
	{[]string{"lifecycle", "preStop"}, "the hook fails"},
}

func checkHandlerPorts(p *check.Pass, o workload.Object, container fieldpath.Field) {
	var declared []string
	for _, port := range container.Items("ports") {
		declared = append(declared, port.Text("name"))
	}
	for _, handler := range portHandlers {
		for _, action := range []string{"httpGet", "tcpSocket"} {
			port := container.Get(handler.keys...).Get(action, "port")
			if name := port.Text(); name != "" && !slices.Contains(declared, name) {
				f := finding.About(o.Source, port.Path, "the container %q has no port called %q, so %s%s", container.Text("name"), name, handler.effect, suggest.DidYouMean(name, declared))
				f.Remedy = "name one of this container's ports, or give the number"
				p.Report(f)
			}
		}
	}
}
