package contract

import "encoding/base64"

// #ConnectionSecret is an entry of out.resources: the Secret in which the composite publishes its connection details.
//
//	out: resources: connection: contract.#ConnectionSecret & {
//		#name: "\(out.input.metadata.name)-connection"
//		#data: password: out.input.connectionDetails.database.password
//	}
#ConnectionSecret: {
	#name!: string

	// Only a cluster-scoped composite needs it.
	#namespace?: string

	// A value that is not there yet is left out, and needs no guard.
	#data: [string]: string | bytes | number | bool

	// The Secret as the cluster holds it. ready.#Observe sets it.
	#observed?: _

	let Missing = [for key, value in #data if '\(value)' == _|_ {key}]
	ready: [if len(Missing) > 0 {"NotReady"}, "Ready"][0]
	object: {
		apiVersion: "v1"
		kind:       "Secret"
		metadata: {
			name: #name
			if #namespace != _|_ {namespace: #namespace}
			...
		}
		type: "connection.crossplane.io/v1alpha1"
		for key, value in #data if '\(value)' != _|_ {
			data: (key): base64.Encode(null, '\(value)')
		}

		// A value that was published stays while its source is away.
		for key in Missing if #observed.data[key] != _|_ {
			data: (key): #observed.data[key]
		}
	}
}
