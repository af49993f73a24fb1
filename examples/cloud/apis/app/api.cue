package app

import "example.com/cloud/shared/schema"

#API: schema.#API & {
	version: "v1alpha1"
	kind:    "App"
	plural:  "apps"
}

#Spec: {
	region!:      schema.#Region
	databaseSize: schema.#Size

	// The container image to run. It finds its database through PGHOST, PGPORT, PGUSER and PGPASSWORD.
	image!: =~"^[a-z0-9][-A-Za-z0-9._/:@]*$"
}

#Status: {
	// The Secret that holds those variables.
	secretName?: string
}
