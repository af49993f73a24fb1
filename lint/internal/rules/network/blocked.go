package network

import (
	"slices"
	"strings"
	"sync"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var networkBlocked = &check.Rule{
	ID: "network/blocked", Severity: lint.Warning,
	Summary: "The composed NetworkPolicies block a route from its backend",
	Doc: "The policies that select the backend's pods limit ingress, and none lets anyone reach the port. Peers are not checked, since where the gateway runs is not known. " +
		"A render with another vendor's network policy is not reported.",
	Remedy: "allow the pods' port, not the Service's, in an ingress rule",
	Hooks:  check.Hooks{Relational: true, Render: checkBlockedBackends},
}

func checkBlockedBackends(p *check.Pass, r *simulate.Render) {
	g := workload.NewGraph(r)
	// A policy that is refused, or is another vendor's, may be the one that allows the port.
	unread := func(o workload.Object) bool {
		return strings.HasSuffix(o.GroupKind.Kind, "NetworkPolicy") && (o.GroupKind != workload.NetworkPolicy || !o.Accepted())
	}
	if len(g.Accepted(workload.NetworkPolicy)) == 0 || slices.ContainsFunc(g.Objects, unread) {
		return
	}
	inbound := sync.OnceValue(g.InboundPolicies)
	for _, route := range g.Objects {
		for _, backend := range route.Backends() {
			service, _ := g.Find(workload.Service, backend.Namespace, backend.Name.Text())
			selector, _ := service.PodSelector()
			entry, ok := service.ServicePort(backend.Port.Value)
			if !ok || selector == nil {
				continue
			}
			for _, pods := range g.Select(service.Namespace, selector) {
				number, ok := pods.Target(entry)
				policies := inbound()[pods.Owner.Source.Key]
				admits := func(policy workload.Object) bool { return policy.Admits(pods, entry.Text("protocol"), number) }
				if !ok || len(policies) == 0 || pods.Template.Get("spec", "hostNetwork").Value == true || slices.ContainsFunc(policies, admits) {
					continue
				}
				// The policy that has rules is the likelier one to fix.
				policy := slices.MaxFunc(policies, func(a, b workload.Object) int {
					return len(a.Items("spec", "ingress")) - len(b.Items("spec", "ingress"))
				})
				f := finding.About(policy.Source, policy.Path.Key("spec", "ingress"), "no policy allows port %d of %s, to which %s sends its requests", number, pods.Owner.Source, route.Source)
				f.Related = []lint.Related{{Place: route.Source.Place(backend.Port.Path), Message: "the route's port is set here"}}
				p.Report(f)
			}
		}
	}
}
