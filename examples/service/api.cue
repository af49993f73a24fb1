package service

import (
	"strings"

	"cuegate.dev/contract"
)

#API: contract.#API & {
	group:   "platform.example.com"
	version: "v1alpha1"
	kind:    "WebService"
	plural:  "webservices"
	printerColumns: [{name: "URL", type: "string", jsonPath: ".status.url"}]
}

#Spec: {
	// The container image. It must answer GET /healthz on the port.
	image: =~"^[a-z0-9][-A-Za-z0-9._/:@]*$"

	// The public host. The platform says which it allows.
	host: =~"^([a-z0-9]([-a-z0-9]*[a-z0-9])?\\.)+[a-z]+$" & strings.MaxRunes(253)

	port: *8080 | int & >=1 & <=65535

	minReplicas: *2 | int & >=2 & <=20
	maxReplicas: *5 | int & >=2 & <=20

	// Environment variables to fill from the platform's secret store.
	secrets: [...=~"^[A-Z_][A-Z0-9_]{0,62}$"]

	// Namespaces whose pods may call the service without passing the gateway.
	allowFrom: [...=~"^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"]
}

#Status: {
	url?: string

	// Whether every wanted pod runs the present spec.
	rolledOut?: bool
}

#Pipeline: contract.#Pipeline & {environmentConfigs: ["platform"]}
