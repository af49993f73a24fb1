package traits

import (
	"list"

	"cuegate.dev/ready"
)

// Where an entry of a route sends traffic. The entry's choices come before its route's, and
// with neither it is the workload's own Service.
_#Backend: {
	port: *null | _#PortOrName

	// For another's Service: the labels of its pods, if the route's traffic is to be allowed in.
	backendSelector: *null | _#Selector

	_app:     _
	_route:   _
	_service: _
	let Service = [if _service != null {_service}, _route.service][0]
	let Port = [if port != null {port}, if Service == _route.service {_route.port}, null][0]
	let Ports = _app.workload.ports
	let Own = Service == null || (_app.workload.exists && Service == _app.name)
	let Matches = [for name, number in Ports if Port == name || Port == number || (Port == null && (name == "http" || len(Ports) == 1)) {number}]

	_refused: {
		if _app.rendering {
			if Own {
				if len(Ports) == 0 {error("there is no backend to fall back on: give the workload a port, or name another Service and its port")}
				if len(Ports) > 0 && len(Matches) == 0 {
					if Port == null {error("the workload has several ports and none is named http; say which one to route to")}
					if Port != null {error("the workload's Service has no port \(Port)")}
				}
				if backendSelector != null {error("backendSelector is for another's Service; the workload's own pods are known")}
			}
			if !Own {
				if Port == null {error("a route to the Service \"\(Service)\" needs its port")}
				if _route.numbered && (Port & string) != _|_ {error("an HTTPRoute reaches another's Service by port number, not by name")}
				if backendSelector != null if len([for labels in backendSelector for _, _ in labels {true}]) == 0 {
					error("backendSelector is empty, so it would open every pod of the namespace")
				}
			}
		}
	}

	_to: {
		own: Own
		name: [if Own {_app.name}, Service][0]
		"port": [if Own for number in Matches {number}, Port][0]
		pods: [if Own {matchLabels: _app.selector}, backendSelector][0]
	}
}

// One NetworkPolicy for each backend whose pods are known, which admits the platform's traffic sources.
_#RouteAllow: {
	_#Trait
	_app: _
	_backends: [...]

	let Sources = _app.capabilities.trafficSources
	let Known = {if Sources != _|_ if len(Sources) > 0 for i, backend in _backends if backend.pods != null {(backend.name): "\(i)": backend}}

	_resources: {
		if _app.rendering {
			for service, uses in Known
			let Uses = [for use in uses {use}] {
				([if Uses[0].own {"route-allow"}, "route-allow-\(service)"][0]): {
					if len([for use in Uses if use.pods != Uses[0].pods {true}]) > 0 {
						error("the routes give the Service \"\(service)\" two different backendSelectors")
					}
					ready.#Exists
					object: {
						apiVersion: "networking.k8s.io/v1"
						kind:       "NetworkPolicy"
						metadata: {_app.metadata, name: "\(service)-allow-ingress-traffic"}
						spec: {
							podSelector: Uses[0].pods
							policyTypes: ["Ingress"]
							ingress: [{
								from: [for source in Sources {
									namespaceSelector: matchLabels: "kubernetes.io/metadata.name": source.namespace
									if source.podSelector != _|_ if source.podSelector != null {podSelector: source.podSelector}
								}]
								let Ports = [for use in Uses {use.port}]
								ports: [for i, number in Ports if !list.Contains(list.Take(Ports, i), number) {port: number, protocol: "TCP"}]
							}]
						}
					}
				}
			}
		}
	}
}
