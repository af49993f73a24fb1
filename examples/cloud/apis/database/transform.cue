package database

import (
	"cuegate.dev/contract"
	"cuegate.dev/ready"
	"example.com/cloud/shared/nimbus"
)

_classes: {small: "db.2cpu", large: "db.16cpu"}

out: contract.#Transform & ready.#Observe & {
	input: spec: #Spec
	input: connectionDetails: {...}

	let SecretName = "\(input.metadata.name)-database"

	resources: instance: nimbus.#Instance & {
		object: spec: {
			forProvider: {
				region:             input.spec.region
				class:              _classes[input.spec.size]
				storageGb:          100
				deletionProtection: true
				subnetIdSelector: matchLabels: (nimbus.NetworkLabel): input.spec.network
			}
			writeConnectionSecretToRef: name: "\(input.metadata.name)-instance"
		}
	}

	resources: connection: contract.#ConnectionSecret & {
		#name: SecretName
		#data: {
			host:     input.observedResources.instance.status.atProvider.address
			port:     5432
			username: input.connectionDetails.instance.username
			password: input.connectionDetails.instance.password
		}
	}

	status: #Status & {secretName: SecretName}
}
