package workload

import (
	"cmp"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Direction is one of a NetworkPolicy's two.
type Direction struct {
	// Type is its word in policyTypes, Rules the key of its rules, and Peers that of their peers.
	Type, Rules, Peers string
}

// The directions.
var (
	Inbound  = Direction{Type: "Ingress", Rules: "ingress", Peers: "from"}
	Outbound = Direction{Type: "Egress", Rules: "egress", Peers: "to"}
)

// Isolates reports whether a NetworkPolicy limits a direction, after the server's defaulting.
func (o Object) Isolates(d Direction) bool {
	if types := o.Items("spec", "policyTypes"); len(types) > 0 {
		return hasAny(types, d.Type)
	}
	return d == Inbound || len(o.Items("spec", d.Rules)) > 0
}

// Admits reports whether a NetworkPolicy lets anyone at all reach a port of the pods.
func (o Object) Admits(pods Pods, protocol string, number int64) bool {
	covers := func(entry fieldpath.Field) bool {
		first := entry.Get("port").Int(0)
		if name := entry.Text("port"); name != "" {
			first, _ = pods.Port(name)
		}
		return cmp.Or(entry.Text("protocol"), "TCP") == cmp.Or(protocol, "TCP") &&
			(entry.Get("port").Value == nil || first <= number && number <= entry.Get("endPort").Int(first))
	}
	return slices.ContainsFunc(o.Items("spec", Inbound.Rules), func(rule fieldpath.Field) bool {
		ports := rule.Items("ports")
		return len(ports) == 0 || slices.ContainsFunc(ports, covers)
	})
}

// Target returns the number of the pods' port that an entry of a Service's ports leads to.
func (p Pods) Target(entry fieldpath.Field) (int64, bool) {
	if name := entry.Text("targetPort"); name != "" {
		return p.Port(name)
	}
	return cmp.Or(entry.Get("targetPort").Int(0), entry.Get("port").Int(0)), true
}

// InboundPolicies returns, by the key of the pods' owner, the accepted policies that limit what reaches them.
func (g *Graph) InboundPolicies() map[string][]Object {
	policies := map[string][]Object{}
	for _, policy := range g.Accepted(NetworkPolicy) {
		if selector, _ := policy.PodSelector(); policy.Isolates(Inbound) {
			for _, pods := range g.Select(policy.Namespace, selector) {
				policies[pods.Owner.Source.Key] = append(policies[pods.Owner.Source.Key], policy)
			}
		}
	}
	return policies
}
