// A composite's spec goes straight into the library, so each fixture is one use of it.
// The tests copy the library in.
package fixtures

import (
	"cuegate.dev/contract"
	"cuegate.dev/traits"
)

#API: contract.#API & {group: "example.com", version: "v1", kind: "App", plural: "apps"}
#Spec: {workload?: {...}, standalone?: {...}}

out: contract.#Transform & {
	input: {spec: #Spec, observedResources: {}}

	// Read before it is declared, and through a loop: the order in which a refusal is easiest to lose.
	resources: {for key, entry in _used.app.resources {(key): entry}}
}

_used: {
	for kind, inputs in out.input.spec {
		if kind == "workload" {app: traits.#Workload & inputs & {input: out.input}}
		if kind == "standalone" {app: traits.#Standalone & inputs & {input: out.input}}
	}
}
