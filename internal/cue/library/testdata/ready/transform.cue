// One entry, "it", judged by the rule that the composite names. The tests copy the library in.
package fixtures

import (
	"cuegate.dev/contract"
	"cuegate.dev/ready"
)

#API: contract.#API & {group: "example.com", version: "v1", kind: "App", plural: "apps"}
#Spec: {rule: string, kind: string}

_rules: {
	exists:       ready.#Exists
	condition:    ready.#Condition
	notStalled:   ready.#Condition & {#type: "Stalled", #status: "False"}
	path:         ready.#Path & {#path: "status.cluster.members", #equals: 3}
	deployment:   ready.#Deployment
	statefulSet:  ready.#StatefulSet
	daemonSet:    ready.#DaemonSet
	job:          ready.#Job
	claim:        ready.#Claim
	loadBalancer: ready.#LoadBalancer
	route:        ready.#Route
}

out: contract.#Transform & ready.#Observe & {
	input: spec: #Spec
	resources: it: _rules[input.spec.rule] & {object: {apiVersion: "example.com/v1", kind: input.spec.kind}}
}
