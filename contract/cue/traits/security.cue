package traits

import "cuegate.dev/ready"

// Security contexts for the pod and its containers that meet a Pod Security level.
_#SecurityContext: {
	_#Trait

	// Defaults to restricted.
	psaLevel: *null | "restricted" | "baseline" | "privileged" | error("psaLevel must be restricted, baseline or privileged")

	runAsNonRoot:             *null | bool
	runAsUser:                *null | _#Count
	runAsGroup:               *null | _#Count
	fsGroup:                  *null | _#Count
	allowPrivilegeEscalation: *null | bool
	readOnlyRootFilesystem:   *null | bool

	_app: _
	let Restricted = psaLevel == null || psaLevel == "restricted"
	let Linux = !_app.workload.windows
	let ForPod = {"runAsNonRoot": runAsNonRoot, "runAsUser": runAsUser, "runAsGroup": runAsGroup, "fsGroup": fsGroup}
	let ForContainer = {"allowPrivilegeEscalation": allowPrivilegeEscalation, "readOnlyRootFilesystem": readOnlyRootFilesystem}

	_refused: {
		if _app.rendering {
			for override, value in {ForPod, ForContainer} if value != null {
				if !_app.workload.exists {error("\(override) applies to nothing, as there is no workload")}
				if !Linux && override != "runAsNonRoot" {error("a Windows pod cannot have \(override)")}
			}
			if Restricted {
				if runAsNonRoot == false {error("runAsNonRoot: false undercuts psaLevel restricted")}
				if runAsUser == 0 {error("runAsUser: 0 undercuts psaLevel restricted")}
				if allowPrivilegeEscalation == true {error("allowPrivilegeEscalation: true undercuts psaLevel restricted")}
			}
			if !Restricted && runAsNonRoot == true && runAsUser == 0 {
				error("runAsUser: 0 contradicts runAsNonRoot, so the container would never start")
			}
		}
	}

	_container: securityContext: {
		for override, value in ForContainer if value != null {(override): value}
		if Restricted && Linux {
			if allowPrivilegeEscalation == null {"allowPrivilegeEscalation": false}
			capabilities: {drop: ["ALL"], ...}
		}
		...
	}
	_pod: {
		securityContext: {
			for override, value in ForPod if value != null {(override): value}
			if Restricted && runAsNonRoot == null {"runAsNonRoot": true}
			if Linux && psaLevel != "privileged" {seccompProfile: type: "RuntimeDefault"}
			...
		}
		initContainers?: [...{_container, ...}]
	}
}

// A Role and its binding to the account that the pods run as.
_#RBAC: {
	_#Trait

	// Defaults to the workload's name.
	name: *null | _#Subdomain
	rules!: [...{
		// Defaults to the core group.
		apiGroups: *null | [...string]
		resources!: [...string]
		verbs!: [...string]

		// Defaults to every name.
		resourceNames: *null | [...string]

		_refused: {
			if len(resources) == 0 {error("a rule needs at least one resource")}
			if len(verbs) == 0 {error("a rule needs at least one verb")}
			if apiGroups != null if len(apiGroups) == 0 {error("apiGroups cannot be empty; \"\" is the core group")}
			if resourceNames != null if len(resourceNames) == 0 {
				error("an empty resourceNames would grant every name; leave it out to mean that")
			}
		}
	}]

	// Makes a ClusterRole and a ClusterRoleBinding instead.
	clusterWide: *null | bool

	_app: _
	_refused: {
		if _app.rendering {
			if !_app.workload.exists {error("rbac needs a workload, whose account it binds")}
			if len(rules) == 0 {error("rbac needs at least one rule")}
			if clusterWide == true && !_app.clusterScoped {
				error("clusterWide needs a cluster-scoped composite; Crossplane lets a namespaced one compose no ClusterRole")
			}
		}
	}

	let Name = [if name != null {name}, _app.name][0]
	let Role = [if clusterWide == true {"ClusterRole"}, "Role"][0]
	let Key = [if clusterWide == true {"cluster-role"}, "role"][0]
	let Metadata = {
		for field, value in _app.metadata if field != "namespace" || clusterWide != true {(field): value}
		"name": Name
		annotations?: [string]: string
	}

	// Binding the namespace's default account would grant the rules to other pods too.
	let OwnAccount = _app.workload.account == null
	let Account = [if OwnAccount {_app.name}, _app.workload.account][0]
	_pod: serviceAccountName: Account

	_resources: {
		if _refused != _|_ {
			if OwnAccount {
				"service-account": {
					ready.#Exists
					object: {apiVersion: "v1", kind: "ServiceAccount", metadata: {_app.metadata, name: Account}}
				}
			}
			(Key): {
				ready.#Exists
				object: {
					apiVersion: "rbac.authorization.k8s.io/v1"
					kind:       Role
					metadata:   Metadata
					"rules": [for rule in rules {
						for field, value in rule if value != null {(field): value}
						if rule.apiGroups == null {apiGroups: [""]}
					}]
				}
			}
			"\(Key)-binding": {
				ready.#Exists
				object: {
					apiVersion: "rbac.authorization.k8s.io/v1"
					kind:       "\(Role)Binding"
					metadata:   Metadata
					roleRef: {apiGroup: "rbac.authorization.k8s.io", kind: Role, name: Name}
					subjects: [{kind: "ServiceAccount", name: Account, namespace: _app.namespace}]
				}
			}
		}
	}
}
