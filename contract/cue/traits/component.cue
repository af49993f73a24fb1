package traits

// #Standalone holds traits with no workload, such as a certificate, or a route to another's Service.
#Standalone: {
	_#Component
	_nameLimit: 63
	_workload: {exists: false, kind: "", replicas: null, ports: {}, volumes: {}, account: null, windows: false, spread: false}
}

// What #Workload and #Standalone share.
_#Component: Self={
	_#Trait
	_#Conflicts

	// The module's out.input. Declare observedResources there, or nothing can turn ready.
	input!: _

	// Tells several workloads of one module apart. It ends their names and starts their keys.
	component: *null | _#Label

	// Replaces the name made from the composite's. Fixed names collide if a namespace holds two composites.
	name: *null | _#ServiceName

	// Where the objects go. Only a cluster-scoped composite needs it.
	namespace: *null | _#Label

	// More labels for every object and pod.
	labels: _#Labels

	// Each trait is optional. They are patterns because, up to CUE 0.16, a loop can miss an
	// optional field that the author sets under an `if`.
	traits: {
		["expose"]:          _#Expose & Context
		["ingress"]:         _#Ingress & Context
		["httpRoute"]:       _#HTTPRoute & Context
		["networkPolicy"]:   _#NetworkPolicy & Context
		["rbac"]:            _#RBAC & Context
		["securityContext"]: _#SecurityContext & Context
		["scaler"]:          _#Scaler & Context
		["topologySpread"]:  _#TopologySpread & Context

		// Annotates every object so that Flux and Argo CD do not delete it. Crossplane still does.
		["pruneProtection"]: {}

		// Annotates every object so that Flux and Argo CD recreate it to change an immutable field. Crossplane does not.
		["forceReplace"]: {}

		// These come any number of times. An entry's label is part of its resource key, so keep it.
		["certificates"]: {[Label=string]: _#Certificate & Context & {_key: Label}}
		["externalSecrets"]: {[Label=string]: _#ExternalSecret & Context & {_key: Label}}
		["secrets"]: {[Label=string]: _#Secret & Context & {_key: Label}}
		["configMaps"]: {[Label=string]: _#ConfigMap & Context & {_key: Label}}
		["pvcs"]: {[Label=string]: _#PVC & Context & {_key: Label}}
		["volsync"]: {[Label=string]: _#VolSync & Context & {_key: Label}}
		["ciliumNetworkPolicies"]: {[Label=string]: _#CiliumNetworkPolicy & Context & {_key: Label}}
	}

	// Output: the name of the workload and its Service, and the labels that select its pods.
	identity: {
		"name":      "\(_chosenName)"
		"namespace": "\(_chosenNamespace)"
		selector: "app.kubernetes.io/name": identity.name
	}

	// Output: the entries for out.resources.
	resources: {
		if _app.rendering {
			// A fault becomes an entry, since a loop over `resources` can miss a guard that failed.
			// Ranging over a faulty value raises its error, with the place where it arose.
			for field, checked in _inputs if checked if Self[field] == _|_ {refused: {for _ in Self[field] {}}}
			if _given == _|_ {refused: {for _ in _given {}}}
			if _resources == _|_ {refused: {for _ in _resources {}}}
			if _routeAllow._resources == _|_ {refused: {for _ in _routeAllow._resources {}}}

			// CUE shares a value that is only referred to, and evaluates again one that is unified with
			// anything, as an object is in out.resources. So each object is handed on field by field,
			// and the loops are spelt out: gathering the traits in a list would evaluate each again.
			let Prefix = _app.keyPrefix
			if _resources != _|_ if traits != _|_ {
				for key, entry in _resources {
					(Prefix + key): {object: {for field, _ in entry.object {(field): entry.object[field]}, ...}, ready: "\(entry.ready)"}
					if _delivers {(Prefix + key): object: metadata: annotations: _delivery}
				}
				for kind, trait in traits if _shape[kind] == "one" {
					if trait._resources == _|_ {refused: {for _ in trait._resources {}}}
					for key, entry in trait._resources {
						(Prefix + key): {object: {for field, _ in entry.object {(field): entry.object[field]}, ...}, ready: "\(entry.ready)"}
						if _delivers {(Prefix + key): object: metadata: annotations: _delivery}
					}
				}
				for kind, entries in traits if _shape[kind] == "many" for trait in entries {
					if trait._resources == _|_ {refused: {for _ in trait._resources {}}}
					for key, entry in trait._resources {
						(Prefix + key): {object: {for field, _ in entry.object {(field): entry.object[field]}, ...}, ready: "\(entry.ready)"}
						if _delivers {(Prefix + key): object: metadata: annotations: _delivery}
					}
				}
				for key, entry in _routeAllow._resources {
					(Prefix + key): {object: {for field, _ in entry.object {(field): entry.object[field]}, ...}, ready: "\(entry.ready)"}
				}
			}
		}
		...
	}

	// A constraint on input itself would have CUE evaluate all of it again, for every workload.
	_xr: {
		name: string
		if input.metadata != _|_ {for field, value in input.metadata {(field): value}}
		...
	}

	// An interpolation reads these as values. Each use of a plain reference might work them out again.
	_chosenName: [if name != null {name}, (_dnsName & {wanted: Wanted, limit: _nameLimit}).out][0]
	_chosenNamespace: [if namespace != null {namespace}, _xr.namespace][0]

	let Wanted = [if component != null {"\(_xr.name)-\(component)"}, _xr.name][0]
	let Context = {_app: _context}

	// The fields there are, and whether `resources` checks each as an input.
	_inputs: {input: false, component: true, name: true, namespace: true, labels: true, traits: true, identity: false, resources: false}
	_nameLimit: int
	_workload:  _
	_resources: _

	// Iterating finds a trait even if it is faulty, where `!= _|_` would take it for absent.
	_used: {for kind, _ in traits {(kind): true}}
	_has: {
		for kind in ["expose", "externalSecrets", "pvcs", "scaler", "securityContext", "topologySpread", "volsync"] {
			(kind): _used[kind] != _|_
		}
	}
	_delivers: _used.pruneProtection != _|_ || _used.forceReplace != _|_
	_delivery: {if _delivers {(_deliveryAnnotations & {used: _used}).out}}

	_given: #Capabilities & [if input.environment.capabilities != _|_ {input.environment.capabilities}, {}][0]
	_routeAllow: _#RouteAllow & Context & {
		_backends: [if traits != _|_ for trait in traits if trait._backends != _|_ for backend in trait._backends {backend}]
	}

	// All that a trait knows of its surroundings. Nothing here may depend on the traits.
	_app: _context
	_context: {
		"name":      identity.name
		"namespace": identity.namespace
		selector:    identity.selector
		workload:    _workload
		"input":     input
		keyPrefix: [if component != null {"\(component)-"}, ""][0]

		// Undecided under `cue vet`, where the name is still open. Refusals wait on it, since
		// what is missing then, from the spec or the environment, may be there in a render.
		rendering: bool
		if (_xr.name & "some-name") == _|_ || (_xr.name & "other-name") == _|_ {rendering: true}

		clusterScoped: (_xr.namespace & !="") == _|_
		capabilities: {for key, value in _given if value != null {(key): value}, ...}

		metadata: {
			"namespace": identity.namespace
			"labels":    _labels
			annotations?: [string]: string
		}
	}

	_labels: {for key, value in labels if value != null if identity.selector[key] == _|_ {(key): value}, identity.selector}

	// What the traits mean for the pod.
	_fewestReplicas: [
		if _has.scaler {traits.scaler._min},
		if _workload.replicas != null {_workload.replicas},
		1,
	][0]
	_unsharedClaims: [if _has.pvcs for label, claim in traits.pvcs if claim._unshared {label}]
	_podVolumes: [
		for label, volume in _workload.volumes {"name": label, mountPath: volume.mountPath, source: volume.source},
		for kind, entries in traits if _mountable[kind] != _|_ for trait in entries for volume in trait._volumes {volume},
	]

	_refused: {
		if _app.rendering {
			if _app.clusterScoped && namespace == null {
				error("the composite has no namespace, so set `namespace` to say where its objects go")
			}
			if !_app.clusterScoped if namespace != null if namespace != _xr.namespace {
				error("namespace is \"\(namespace)\", but Crossplane puts a namespaced composite's objects in its own namespace")
			}
			if input.observedResources == _|_ {
				error("nothing could ever turn ready: declare `out: input: observedResources: {}` in the module")
			}
			for kind, entries in traits if _shape[kind] == "many" for label, _ in entries if label !~ _label {
				error("the label \"\(label)\" in \(kind) must be at most 63 lower-case letters, digits and inner dashes")
			}

			// CUE finds these too, but only after `resources` has been read.
			for field, _ in Self if _inputs[field] == _|_ {error("there is no input called \(field)")}
			if name != null if len(name) > _nameLimit {
				error("name must be at most \(_nameLimit) characters")
			}
			for key, value in labels if key == "app.kubernetes.io/name" if value != null {
				error("the label \(key) selects the pods and follows `name`; leave it out of labels")
			}
		}
	}
}

// A trait refuses in _refused and renders in _resources. It may also offer the pod
// _volumes, _envFrom, _pod and _container, and name _backends and the Secret that it writes.
_#Trait: {
	_app: _
	_refused: {}

	_resources: {if _refused == _|_ for _ in _refused {}}
	_resources: [Key=string]: {
		let Seen = _app.input.observedResources["\(_app.keyPrefix)\(Key)"]
		if Seen != _|_ {#observed: Seen}
		if Seen == _|_ {#observed: {}}
		...
	}
}

_shape: {
	expose:                "one"
	ingress:               "one"
	httpRoute:             "one"
	networkPolicy:         "one"
	rbac:                  "one"
	securityContext:       "one"
	scaler:                "one"
	topologySpread:        "one"
	pruneProtection:       "flag"
	forceReplace:          "flag"
	certificates:          "many"
	externalSecrets:       "many"
	secrets:               "many"
	configMaps:            "many"
	pvcs:                  "many"
	volsync:               "many"
	ciliumNetworkPolicies: "many"
}

_mountable: {certificates: true, externalSecrets: true, secrets: true, configMaps: true, pvcs: true}
