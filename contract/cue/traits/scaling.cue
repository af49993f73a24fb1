package traits

import "cuegate.dev/ready"

// A HorizontalPodAutoscaler, which then owns the number of replicas, and a disruption budget.
_#Scaler: {
	_#Trait

	// Both default to the platform's; without one, minReplicas defaults to 1.
	minReplicas: *null | int & >=1 & <=2147483647 | error("minReplicas must be a whole number, 1 or more")
	maxReplicas: *null | int & >=1 & <=2147483647 | error("maxReplicas must be a whole number, 1 or more")

	// Targets, in percent of the container's requests. cpuUtilization defaults to 80.
	cpuUtilization:    *null | _#Percent
	memoryUtilization: *null | _#Percent

	// Keeps half of the pods available during a drain.
	enablePDB: *null | bool

	_app: _
	let Platform = _app.capabilities
	_min: [if minReplicas != null {minReplicas}, if Platform.defaultMinReplicas != _|_ {Platform.defaultMinReplicas}, 1][0]
	_max: [if maxReplicas != null {maxReplicas}, Platform.defaultMaxReplicas][0]

	_refused: {
		if _app.rendering {
			if !_app.workload.exists {error("the scaler needs a workload to scale")}
			if _app.workload.kind == "DaemonSet" {error("a DaemonSet runs one pod on each node, so it cannot be scaled")}
			if _app.workload.replicas != null {error("the scaler owns the number of replicas; leave `replicas` out of the workload")}
			if maxReplicas == null && Platform.defaultMaxReplicas == _|_ {
				error("set maxReplicas, as the platform gives no input.environment.capabilities.defaultMaxReplicas")
			}
			if _min > _max {error("minReplicas is \(_min), which is above maxReplicas, \(_max)")}
			if Platform.maxReplicas != _|_ if _max > Platform.maxReplicas {
				error("maxReplicas is \(_max), but the platform allows at most \(Platform.maxReplicas)")
			}
			if enablePDB == true && _min < 2 {
				error("enablePDB needs minReplicas of 2 or more, or the only pod could never be evicted")
			}
		}
	}

	_resources: {
		if _refused != _|_ {
			hpa: {
				ready.#Exists
				object: {
					apiVersion: "autoscaling/v2"
					kind:       "HorizontalPodAutoscaler"
					metadata: {_app.metadata, name: "\(_app.name)-hpa"}
					spec: {
						scaleTargetRef: {apiVersion: "apps/v1", kind: _app.workload.kind, name: _app.name}
						minReplicas: _min
						maxReplicas: _max
						let Targets = {cpu: [if cpuUtilization != null {cpuUtilization}, 80][0], memory: memoryUtilization}
						metrics: [for used, percent in Targets if percent != null {
							type: "Resource"
							resource: {name: used, target: {type: "Utilization", averageUtilization: percent}}
						}]
					}
				}
			}
			if enablePDB == true {
				pdb: {
					ready.#Exists
					object: {
						apiVersion: "policy/v1"
						kind:       "PodDisruptionBudget"
						metadata: {_app.metadata, name: "\(_app.name)-pdb"}
						spec: {minAvailable: "50%", selector: matchLabels: _app.selector}
					}
				}
			}
		}
	}
}

_#Percent: int & >=1 & <=2147483647 | error("a utilization target must be a whole percentage above zero")

// Spreads a Deployment's pods: strictly over hosts from 2 replicas, and over zones, where it can, from 3.
_#TopologySpread: {
	_#Trait
	_app: _

	_refused: {
		if _app.rendering {
			if !_app.workload.exists {error("topologySpread needs a Deployment, and there is no workload")}
			if _app.workload.exists && _app.workload.kind != "Deployment" {error("topologySpread needs a Deployment, not a \(_app.workload.kind)")}
			if _app.workload.spread {error("the pod has topologySpreadConstraints already; keep those or the trait")}
		}
	}

	// The workload takes as many as it has replicas beyond the first.
	let Spread = {maxSkew: 1, labelSelector: matchLabels: _app.selector}
	_constraints: [
		{Spread, topologyKey: "kubernetes.io/hostname", whenUnsatisfiable: "DoNotSchedule"},
		{Spread, topologyKey: "topology.kubernetes.io/zone", whenUnsatisfiable: "ScheduleAnyway"},
	]
}
