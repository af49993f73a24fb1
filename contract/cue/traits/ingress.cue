package traits

import "cuegate.dev/ready"

// An Ingress, with its class and TLS in the author's hands.
_#Ingress: {
	_#Trait
	_#Routed

	rules: [..._#HostRule & Context]
	ingressClassName: *null | _#Subdomain
	tls: *null | [...{hosts!: [..._#Host], secretName?: _#Subdomain}]

	// Refused: it is for the platform to set.
	managedTLS: *null | {...}

	_app:        _
	name:        _
	annotations: _
	serviceName: _
	servicePort: _
	let App = _app
	let Context = {_app: App, _route: {service: serviceName, port: servicePort, numbered: false}}

	_refused: {
		if _app.rendering {
			if managedTLS != null {error("managed TLS is the platform's to set; use the expose trait, or write tls")}
			if len(rules) == 0 {error("an ingress needs at least one rule")}
		}
	}
	_backends: [for rule in rules for path in rule._paths {path._to}]
	_resources: {
		if _refused != _|_ {
			ingress: _ingress & {
				_in: {
					app:           _app
					"name":        name
					"annotations": annotations
					class:         ingressClassName
					"tls":         tls
					"rules": [for rule in rules {host: rule.host, paths: [for path in rule._paths {path._out}]}]
				}
			}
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
}

_#HostRule: {
	// Defaults to every host.
	host: *null | _#Host

	// Defaults to one path, /.
	paths: *null | [..._#Path & Context]

	_app:   _
	_route: _
	let App = _app
	let Route = _route
	let Context = {_app: App, _route: Route}
	_paths: [if paths != null for path in paths {path}, if paths == null {_#Path & Context}]
	_refused: {
		if _app.rendering if len(_paths) == 0 {error("paths is empty; leave it out to serve every path")}
	}
}

_#Path: {
	_#Backend

	// Defaults to /.
	path: *null | =~"^/" | error("a path must start with /")

	// Defaults to Prefix.
	pathType: *null | "Prefix" | "Exact" | error("pathType must be Prefix or Exact")

	// Another's Service.
	backend: *null | _#ServiceName

	_service: backend
	_to:      _
	_out: {"path": [if path != null {path}, "/"][0], "pathType": [if pathType != null {pathType}, "Prefix"][0], to: _to}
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
