package workload

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

const gatewayGroup = "gateway.networking.k8s.io"

func isGatewayRoute(kind schema.GroupKind) bool {
	return kind.Group == gatewayGroup && strings.HasSuffix(kind.Kind, "Route")
}

// Backend is a route's reference to a Service.
type Backend struct {
	Namespace string
	// Port holds a number or a port's name.
	Name, Port fieldpath.Field
}

// Backends lists the Services that an Ingress or a Gateway API route sends requests to.
func (o Object) Backends() []Backend {
	var backends []Backend
	switch {
	case o.GroupKind == Ingress:
		services := []fieldpath.Field{o.Get("spec", "defaultBackend", "service")}
		for _, rule := range o.Items("spec", "rules") {
			for _, path := range rule.Items("http", "paths") {
				services = append(services, path.Get("backend", "service"))
			}
		}
		for _, service := range services {
			port := service.Get("port", "number")
			if service.Text("port", "name") != "" {
				port = service.Get("port", "name")
			}
			// This port tells the AWS load balancer controller that the name is an action's.
			if service.Value != nil && port.Value != "use-annotation" {
				backends = append(backends, Backend{Namespace: o.Namespace, Name: service.Get("name"), Port: port})
			}
		}
	case isGatewayRoute(o.GroupKind):
		for _, rule := range o.Items("spec", "rules") {
			for _, ref := range rule.Items("backendRefs") {
				if ref.Text("group") == "" && cmp.Or(ref.Text("kind"), Service.Kind) == Service.Kind && ref.Text("name") != "" {
					backends = append(backends, Backend{Namespace: cmp.Or(ref.Text("namespace"), o.Namespace), Name: ref.Get("name"), Port: ref.Get("port")})
				}
			}
		}
	}
	return backends
}

// Hosts lists the hosts that a route or a Gateway serves. A field with no text in it stands
// where a host is left out, which serves every host that reaches it.
func (o Object) Hosts() []fieldpath.Field {
	var hosts []fieldpath.Field
	switch {
	case o.GroupKind == Ingress:
		for _, rule := range o.Items("spec", "rules") {
			hosts = append(hosts, rule.Get("host"))
		}
		if fallback := o.Get("spec", "defaultBackend"); len(hosts) == 0 && fallback.Value != nil {
			hosts = append(hosts, fallback)
		}
		for _, tls := range o.Items("spec", "tls") {
			hosts = append(hosts, tls.Items("hosts")...)
		}
	case isGatewayRoute(o.GroupKind) && o.GroupKind.Kind != "TCPRoute" && o.GroupKind.Kind != "UDPRoute":
		hosts = o.Items("spec", "hostnames")
		if len(hosts) == 0 && !inMesh(o) {
			hosts = append(hosts, o.Get("spec", "hostnames"))
		}
	case o.GroupKind == schema.GroupKind{Group: gatewayGroup, Kind: "Gateway"}:
		for _, listener := range o.Items("spec", "listeners") {
			if listener.Text("hostname") != "" {
				hosts = append(hosts, listener.Get("hostname"))
			}
		}
	}
	return hosts
}

// inMesh reports whether a route is attached to Services only, where hosts play no part.
func inMesh(o Object) bool {
	for _, parent := range o.Items("spec", "parentRefs") {
		if parent.Text("kind") != Service.Kind {
			return false
		}
	}
	return true
}

// ServicePort returns the entry of a Service's ports that has a number or a name.
func (o Object) ServicePort(port any) (fieldpath.Field, bool) {
	for _, entry := range o.Items("spec", "ports") {
		switch port := port.(type) {
		case string:
			if entry.Text("name") == port {
				return entry, true
			}
		case int64:
			if entry.Get("port").Int(0) == port {
				return entry, true
			}
		}
	}
	return fieldpath.Field{}, false
}
