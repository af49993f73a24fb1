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

	rules: [..._#RouteRule & Context]

	_app:        _
	name:        _
	annotations: _
	serviceName: _
	servicePort: _
	let App = _app
	let Context = {_app: App, _route: {service: serviceName, port: servicePort, numbered: true}}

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
	_backends: [for rule in rules for ref in rule._refs {ref._to}]
	_resources: {
		if _refused != _|_ {
			httproute: _httpRoute & {
				_in: {
					app:           _app
					"name":        name
					"annotations": annotations
					"hostnames":   hostnames
					parents: [if parentRefs != null {parentRefs}, [_app.capabilities.gateway]][0]
					"rules": [for rule in rules {
						for field, value in rule if field != "backendRefs" if value != null {(field): value}
						refs: [for ref in rule._refs {to: ref._to, weight: ref.weight}]
					}]
				}
			}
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
	backendRefs: *null | [..._#BackendRef & Context]

	_app:   _
	_route: _
	let App = _app
	let Route = _route
	let Context = {_app: App, _route: Route}
	let Redirects = len([if filters != null for filter in filters if filter.type == "RequestRedirect" {true}]) > 0
	_refs: [if backendRefs != null for ref in backendRefs {ref}, if backendRefs == null && !Redirects {_#BackendRef & Context}]
	_refused: {
		if _app.rendering {
			if Redirects && len(_refs) > 0 {error("a rule that redirects takes no backendRefs")}
			if matches != null if len(matches) == 0 {error("an empty matches would match every request; leave it out to mean that")}
		}
	}
}

_#BackendRef: {
	_#Backend

	// Another's Service.
	name:   *null | _#ServiceName
	weight: *null | int & >=0 & <=1000000 | error("weight must be a whole number from 0 to 1000000")

	_service: name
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
						port: ref.to.port
						if ref.weight != null {weight: ref.weight}
					}]
				}
			}]
		}
	}
}
