package app

import corev1 "k8s.io/api/core/v1"

#API: {group: "corev1.example.com", version: "v1", kind: "App", plural: "apps"}

#Spec: {
	resources?: corev1.#ResourceRequirements
	env?: [...corev1.#EnvVar]
	readinessProbe?: corev1.#Probe
	tolerations?: [...corev1.#Toleration]
	affinity?: corev1.#Affinity
}

out: {
	input: {spec: #Spec, metadata: {name: string, namespace: string}}
	let Spec = input.spec
	resources: web: ready: "Ready"
	resources: web: object: {
		apiVersion: "apps/v1"
		kind:       "Deployment"
		metadata: name: input.metadata.name
		spec: selector: matchLabels: app: input.metadata.name
		spec: template: metadata: labels: app: input.metadata.name
		spec: template: spec: {
			containers: [{
				name:  "web"
				image: "registry.example.com/web:1"
				if Spec.resources != _|_ {resources: Spec.resources}
				if Spec.env != _|_ {env: Spec.env}
				if Spec.readinessProbe != _|_ {readinessProbe: Spec.readinessProbe}
			}]
			if Spec.tolerations != _|_ {tolerations: Spec.tolerations}
			if Spec.affinity != _|_ {affinity: Spec.affinity}
		}
	}
}
