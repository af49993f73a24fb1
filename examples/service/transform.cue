package service

import (
	"cuegate.dev/contract"
	"cuegate.dev/traits"
)

let Spec = out.input.spec

_web: traits.#Workload & {
	input: out.input
	image: Spec.image
	ports: http: Spec.port
	container: {
		resources: {
			requests: {cpu: "100m", memory: "128Mi"}
			limits: memory: "256Mi"
		}
		readinessProbe: httpGet: {path: "/healthz", port: "http"}
	}
	traits: {
		expose: hostnames: [Spec.host]
		certificates: internal: {
			dnsNames: [Spec.host]
			mountPath: "/etc/tls"
		}
		if len(Spec.secrets) > 0 {
			externalSecrets: env: {
				data: [for key in Spec.secrets {secretKey: key}]
				envFrom: true
			}
		}
		networkPolicy: ingress: [for namespace in Spec.allowFrom {
			from: [{namespaceSelector: matchLabels: "kubernetes.io/metadata.name": namespace}]
			ports: [{port: "http"}]
		}]
		scaler: {
			minReplicas: Spec.minReplicas
			maxReplicas: Spec.maxReplicas
			enablePDB:   true
		}
		securityContext: psaLevel: "restricted"
	}
}

out: contract.#Transform & {
	input: {spec: #Spec, observedResources: {}}
	resources: _web.resources
	status: #Status & {
		url:       "https://\(Spec.host)"
		rolledOut: resources.workload.ready == "Ready"
	}
}
