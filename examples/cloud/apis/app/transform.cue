package app

import (
	"encoding/base64"

	"cuegate.dev/contract"
	"cuegate.dev/ready"
)

// The variables that PostgreSQL's clients read, and the keys of a Database's Secret.
_variables: {PGHOST: "host", PGPORT: "port", PGUSER: "username", PGPASSWORD: "password"}

out: contract.#Transform & ready.#Observe & {
	input: spec: #Spec
	input: requiredResources: {...}

	let Name = input.metadata.name
	let SecretName = "\(Name)-app"

	resources: network: ready.#Condition & {
		object: {
			apiVersion: "cloud.example.com/v1alpha1"
			kind:       "Network"
			metadata: name: Name
			spec: region:   input.spec.region
		}
	}

	resources: database: ready.#Condition & {
		object: {
			apiVersion: "cloud.example.com/v1beta1"
			kind:       "Database"
			metadata: name: Name
			spec: {
				region:  input.spec.region
				size:    input.spec.databaseSize
				network: Name
			}
		}
	}

	// A nested XR has no connection details of its own, so its Secret is read.
	requirements: login: {
		apiVersion: "v1"
		kind:       "Secret"
		matchName:  "\(Name)-database"
		namespace:  input.metadata.namespace
	}
	resources: connection: contract.#ConnectionSecret & {
		#name: SecretName
		for variable, key in _variables {
			#data: (variable): bytes
			for secret in input.requiredResources.login if secret.data[key] != _|_ {
				#data: (variable): base64.Decode(null, secret.data[key])
			}
		}
	}

	resources: deployment: ready.#Deployment & {
		object: {
			apiVersion: "apps/v1"
			kind:       "Deployment"
			metadata: name: Name
			spec: {
				selector: matchLabels: "app.kubernetes.io/name": Name
				template: {
					metadata: labels: selector.matchLabels
					spec: containers: [{
						name:  "app"
						image: input.spec.image
						envFrom: [{secretRef: name: SecretName}]
					}]
				}
			}
		}
	}

	let Up = resources.database.ready == "Ready"
	conditions: DatabaseReady: {
		status: Up
		reason: [if Up {"Available"}, "Creating"][0]
	}

	status: #Status & {secretName: SecretName}
}
