package traits

import "cuegate.dev/ready"

// A Gateway API HTTPRoute. Matches, filters and timeouts are spelt as the Gateway API spells them.
_#HTTPRoute: {
	_#Trait
	_#Routed

	// Defaults to every host of the gateway.
	hostnames: *null | [..._#Host]

	// Defaults to the platform's gateway.
	parentRefs: *null | [...{name!: string, namespace?: string, sectionName?: string, port?: _#Port, group?: string, kind?: string}]

	rules: [..._#RouteRule & {_route: Route}]

	_app:        _
	_route:      _
	name:        _
	annotations: _
	let Route = _route

	_refused: {
		if _app.rendering {
			if len(rules) == 0 {error("an HTTP route needs at least one rule; {} sends everything to the workload")}
			if parentRefs == null && _app.capabilities.gateway == _|_ {
				error("set parentRefs, as the platform gives no input.environment.capabilities.gateway")
			}
			if parentRefs != null if len(parentRefs) == 0 {error("an HTTP route needs at least one parent")}
			if hostnames != null if len(hostnames) == 0 {error("an empty hostnames would match every host; leave it out to mean that")}
		}
	}
	_backends: [for rule in rules for ref in rule._refs {ref.to}]
	_resources: httproute: _httpRoute & {
		_in: {
			app:           _app
			"name":        name
			"annotations": annotations
			"hostnames":   hostnames
			parents: [if parentRefs != null {parentRefs}, [_app.capabilities.gateway]][0]
			"rules": [for rule in rules {
				for field, value in rule if field != "backendRefs" if value != null {(field): value}
				refs: rule._refs
			}]
		}
	}
}

_#RouteRule: {
	matches: *null | [...{
		path?: {type?: string, value?: string}
		method?: string
		headers?: [...{name!: string, value!: string, type?: string}]
		queryParams?: [...{name!: string, value!: string, type?: string}]
	}]
	filters: *null | [...{type!: string, ...}]
	timeouts: *null | {request?: string, backendRequest?: string}

	// Defaults to the route's backend, or to none beside a redirect.
	backendRefs: [..._#BackendRef & {_route: Route}]

	_route: _
	let Route = _route
	let Redirects = len([if filters != null for filter in filters if filter.type == "RequestRedirect" {true}]) > 0
	_refs: [
		for ref in backendRefs {ref._out},
		if len(backendRefs) == 0 && !Redirects {(_#BackendRef & {_route: Route})._out},
	]
	_refused: {
		if Redirects && len(backendRefs) > 0 {error("a rule that redirects takes no backendRefs")}
	}
}

_#BackendRef: {
	// Another Service, and the labels of its pods if the route is to be allowed in.
	name:            *null | _#ServiceName
	port:            *null | _#PortOrName
	backendSelector: *null | _#Selector
	weight:          *null | int & >=0 & <=1000000 | error("weight must be a whole number from 0 to 1000000")

	_route: _
	_out: {
		"weight": weight
		to: (_target & {route: _route, entry: {service: name, "port": port, selector: backendSelector}}).found.out
	}
}

_httpRoute: {
	ready.#Route
	_in: _
	object: {
		apiVersion: "gateway.networking.k8s.io/v1"
		kind:       "HTTPRoute"
		metadata: (_routeMetadata & {given: _in, suffix: "httproute"}).out
		spec: {
			parentRefs: _in.parents
			if _in.hostnames != null {hostnames: _in.hostnames}
			rules: [for rule in _in.rules {
				for field, value in rule if field != "refs" {(field): value}
				if len(rule.refs) > 0 {
					backendRefs: [for ref in rule.refs {
						name: ref.to.name
						port: ref.to.port & int | error("an HTTPRoute reaches another's Service by port number, not by name")
						if ref.weight != null {weight: ref.weight}
					}]
				}
			}]
		}
	}
}
