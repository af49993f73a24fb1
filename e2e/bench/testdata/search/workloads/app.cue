package app

import (
	"cuegate.dev/contract"
	"cuegate.dev/traits"
)

#API: {group: "workloads.example.com", version: "v1", kind: "App", plural: "apps"}

#Spec: {
	image:       =~"^[a-z0-9][-A-Za-z0-9._/:@]*$"
	port:        *8080 | int & >=1 & <=65535
	maxReplicas: *5 | int & >=2 & <=20
}

let Spec = out.input.spec

_workloads: {
	for part in ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"] {
		(part): traits.#Workload & {
			input:     out.input
			component: part
			image:     Spec.image
			ports: http: Spec.port
			container: resources: requests: cpu: "100m"
			traits: {
				scaler: {minReplicas: 2, maxReplicas: Spec.maxReplicas, enablePDB: true}
				securityContext: psaLevel: "restricted"
			}
		}
	}
}

out: contract.#Transform & {
	input: {spec: #Spec, observedResources: {}}
	for workload in _workloads {
		resources: workload.resources
	}
}
