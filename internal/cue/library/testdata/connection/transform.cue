package m

import (
	"encoding/base64"

	"cuegate.dev/contract"
	"cuegate.dev/ready"
)

out: ready.#Observe
out: contract.#Transform & {
	input: {spec: {}, metadata: name: string, connectionDetails: {}}
	requirements: login: {apiVersion: "v1", kind: "Secret", matchName: "login", namespace: "default"}
	resources: connection: contract.#ConnectionSecret & {
		#name:      "\(input.metadata.name)-connection"
		#namespace: "default"
		object: metadata: labels: team: "shop"
		#data: {
			password: input.connectionDetails.db.password
			host:     input.observedResources.db.status.host
			port:     5432
			url:      "\(host):\(port)"
			tls:      true
			token:    bytes
		}
		for secret in input.requiredResources.login {
			#data: token: base64.Decode(null, secret.data.token)
		}
	}
}
