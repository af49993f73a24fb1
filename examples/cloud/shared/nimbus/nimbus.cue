// Package nimbus composes the managed resources of provider-nimbus.
package nimbus

import "cuegate.dev/ready"

// Provider is an entry of #Requires.providers.
Provider: {
	package: "registry.example/nimbus/provider-nimbus"
	version: ">=v1.0.0, <v2.0.0"
}

// NetworkLabel marks a subnet with the name of its Network, so that other XRs can select it.
NetworkLabel: "cloud.example.com/network"

#VPC: _#Managed & {object: {apiVersion: "network.nimbus.m.example.com/v1beta1", kind: "VPC"}}
#Subnet: _#Managed & {object: {apiVersion: "network.nimbus.m.example.com/v1beta1", kind: "Subnet"}}
#Instance: _#Managed & {object: {apiVersion: "sql.nimbus.m.example.com/v1beta1", kind: "Instance"}}

_#Managed: ready.#Condition & {
	object: {
		spec: {
			forProvider: {
				tags: "managed-by": "crossplane"
				...
			}
			...
		}
		...
	}
}
