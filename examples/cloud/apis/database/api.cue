package database

import (
	"example.com/cloud/shared/nimbus"
	"example.com/cloud/shared/schema"
)

#API: schema.#API & {
	version: "v1beta1"
	kind:    "Database"
	plural:  "databases"
	earlierVersions: [{name: "v1alpha1", deprecationWarning: "use cloud.example.com/v1beta1, which has the same fields"}]
}

#Requires: providers: [nimbus.Provider]

#Spec: {
	region!: schema.#Region
	size:    schema.#Size

	// The name of the Network, in this namespace, that the database lives in.
	network!: =~"^[a-z0-9]([-.a-z0-9]{0,61}[a-z0-9])?$" @cuegate(immutable)
}

#Status: {
	// The Secret with the keys host, port, username and password.
	secretName?: string
}
