// Package schema holds what the platform's APIs have in common.
package schema

import "cuegate.dev/contract"

#API: contract.#API & {
	group:              "cloud.example.com"
	defaultComposition: true
}

// Where the resources live.
#Region: "eu-north" | "eu-west" | "us-east" @cuegate(immutable)

// How much the database can hold and serve.
#Size: *"small" | "large"
