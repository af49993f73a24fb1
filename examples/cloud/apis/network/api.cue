package network

import (
	"example.com/cloud/shared/nimbus"
	"example.com/cloud/shared/schema"
)

#API: schema.#API & {
	version: "v1alpha1"
	kind:    "Network"
	plural:  "networks"
}

#Requires: providers: [nimbus.Provider]

#Spec: {
	region!: schema.#Region

	// The network gets the addresses 10.BLOCK.0.0/16.
	block: *0 | int & >=0 & <=255 @cuegate(immutable)
}

#Status: {
	// The cloud's ID of the network.
	vpcID?: string
}
