package traits

import (
	"list"

	"cuegate.dev/ready"
)

// _backend finds the Service and port that a route's entry means. Null stands for the workload's own.
_backend: {
	app:      _
	service:  _
	port:     _
	selector: _

	let Ports = [if app.workload != null {app.workload.ports}, {}][0]
	let Own = service == null || (app.workload != null && service == app.name)
	let Matches = [for name, number in Ports if port == name || port == number || (port == null && (name == "http" || len(Ports) == 1)) {number}]

	refused: {
		if Own {
			if len(Ports) == 0 {error("there is no backend to fall back on: give the workload a port, or name another Service and its port")}
			if len(Ports) > 0 && len(Matches) == 0 {
				if port == null {error("the workload has several ports and none is named http; say which one to route to")}
				if port != null {error("the workload's Service has no port \(port)")}
			}
			if selector != null {error("backendSelector is for another's Service; the workload's own pods are known")}
		}
		if !Own {
			if port == null {error("a route to the Service \"\(service)\" needs its port")}
			if selector != null if len([for _, labels in selector for _, _ in labels {true}]) == 0 {
				error("backendSelector is empty, so it would open every pod of the namespace")
			}
		}
	}

	out: {
		if len(refused) == 0 {
			own: Own
			if Own {name: app.name, "port": Matches[0], pods: matchLabels: app.selector}
			if !Own {name: service, "port": port, pods: selector}
		}
		...
	}
}

// One NetworkPolicy for each backend whose pods are known, which admits the platform's traffic sources.
_#RouteAllow: {
	_#Trait
	_app: _
	_backends: [...]

	let Sources = [if _app.capabilities.trafficSources != _|_ {_app.capabilities.trafficSources}, []][0]
	let Known = {if len(Sources) > 0 for i, backend in _backends if backend.pods != null {(backend.name): "\(i)": backend}}

	_resources: {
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
					metadata: {_app.plainMetadata, name: "\(service)-allow-ingress-traffic"}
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
