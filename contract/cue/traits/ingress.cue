package traits

import "cuegate.dev/ready"

// An Ingress, with its class and TLS in the author's hands.
_#Ingress: {
	_#Trait
	_#Routed

	rules: [..._#HostRule & {_route: Route}]
	ingressClassName: *null | _#Subdomain
	tls: *null | [...{hosts!: [..._#Host], secretName?: _#Subdomain}]
	managedTLS?: error("managed TLS is the platform's to set; use the expose trait, or write tls")

	_app:        _
	_route:      _
	name:        _
	annotations: _
	let Route = _route

	_refused: {
		if _app.rendering && len(rules) == 0 {error("an ingress needs at least one rule")}
	}
	_backends: [for rule in rules for path in rule._paths {path.to}]
	_resources: ingress: _ingress & {
		_in: {
			app:           _app
			"name":        name
			"annotations": annotations
			class:         ingressClassName
			"tls":         tls
			"rules": [for rule in rules {host: rule.host, paths: rule._paths}]
		}
	}
}

// What the routing traits share.
_#Routed: {
	// Defaults to NAME-ingress or NAME-httproute.
	name:        *null | _#Subdomain
	annotations: _#Annotations

	// The backend of entries that name none. Defaults to the workload's Service, on its only port or "http".
	serviceName: *null | _#ServiceName
	servicePort: *null | _#PortOrName

	_app: _
	_route: {app: _app, service: serviceName, port: servicePort}
}

// _target is _backend for an entry of a route, whose own choices come before the route's.
_target: {
	route: _
	entry: _
	found: _backend & {
		app:      route.app
		selector: entry.selector
		service: [if entry.service != null {entry.service}, route.service][0]
		port: [
			if entry.port != null {entry.port},
			if entry.service == null || entry.service == route.service {route.port},
			null,
		][0]
	}
}

_#HostRule: {
	// Defaults to every host.
	host: *null | _#Host

	// Defaults to one path, /.
	paths: [..._#Path & {_route: Route}]

	_route: _
	let Route = _route
	_paths: [for path in paths {path._out}, if len(paths) == 0 {(_#Path & {_route: Route})._out}]
}

_#Path: {
	// Defaults to /.
	path: *null | =~"^/" | error("a path must start with /")

	// Defaults to Prefix.
	pathType: *null | "Prefix" | "Exact" | error("pathType must be Prefix or Exact")

	// Another Service, and the labels of its pods if the route is to be allowed in.
	backend:         *null | _#ServiceName
	port:            *null | _#PortOrName
	backendSelector: *null | _#Selector

	_route: _
	_out: {
		"path": [if path != null {path}, "/"][0]
		"pathType": [if pathType != null {pathType}, "Prefix"][0]
		to: (_target & {route: _route, entry: {service: backend, "port": port, selector: backendSelector}}).found.out
	}
}

_ingress: {
	ready.#LoadBalancer
	_in: _
	object: {
		apiVersion: "networking.k8s.io/v1"
		kind:       "Ingress"
		metadata: (_routeMetadata & {given: _in, suffix: "ingress"}).out
		spec: {
			if _in.class != null {ingressClassName: _in.class}
			if _in.tls != null {tls: _in.tls}
			rules: [for rule in _in.rules {
				if rule.host != null {host: rule.host}
				http: paths: [for entry in rule.paths {
					path:     entry.path
					pathType: entry.pathType
					backend: service: {
						name: entry.to.name
						port: [if (entry.to.port & int) != _|_ {number: entry.to.port}, {name: entry.to.port}][0]
					}
				}]
			}]
		}
	}
}

_routeMetadata: {
	given:  _
	suffix: string
	out: {
		given.app.metadata
		name: [if given.name != null {given.name}, "\(given.app.name)-\(suffix)"][0]
		for key, value in given.annotations if value != null {annotations: (key): value}
	}
}
