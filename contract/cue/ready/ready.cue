// Package ready derives an entry's `ready` hint from the object that the cluster holds.
// Every rule fails closed: what is missing, out of date or being deleted is not ready.
//
//	out: ready.#Observe
//	out: resources: web: ready.#Deployment & {object: {...}}
package ready

import "strings"

// #Observe, unified with `out`, asks for the observed objects and hands each entry its own.
#Observe: {
	input: {
		observedResources: {...}
		...
	}
	resources: [Key=string]: {
		#observed: [if input.observedResources[Key] != _|_ {input.observedResources[Key]}, {}][0]
		...
	}
	...
}

// #Exists is ready once the object exists. It suits kinds with no status, such as ConfigMap.
#Exists: _#Rule & {_holds: true}

// #Condition is ready while status.conditions has an entry of #type with #status.
#Condition: _#Rule & {
	#type:      *"Ready" | string
	#status:    *"True" | "False" | "Unknown"
	#observed?: _
	let Generation = #observed.metadata.generation
	_holds: [
		for condition in #observed.status.conditions
		if condition.type == #type
		if condition.status == #status
		if condition.observedGeneration == _|_ || (condition.observedGeneration & Generation) != _|_
		if #observed.status.observedGeneration == _|_ || (#observed.status.observedGeneration & Generation) != _|_ {true},
	][0] != _|_
}

// #Path is ready while the field at the dotted #path, such as "status.phase", is #equals.
#Path: _#Rule & {
	#path!:     string
	#equals!:   string | number | bool
	#observed?: _
	let Steps = strings.Split(#path, ".")
	_walk: {
		"0": #observed
		for i, step in Steps {"\(i+1)": [if _walk["\(i)"][step] != _|_ {_walk["\(i)"][step]}, {}][0]}
	}
	let Found = _walk["\(len(Steps))"]
	let Seen = #observed.status.observedGeneration
	let Current = Seen == _|_ || (Seen & #observed.metadata.generation) != _|_
	_holds: ((Found == #equals && Current) & true) != _|_
}

// A rule sets _holds, as `(TEST & true) != _|_`: a test that reads a field which the object
// lacks, or has in another shape, is an error, and that must count as false.
// A status or a condition with another observedGeneration describes an older spec, and counts as false too.
_#Rule: {
	// The object as the cluster holds it, or {} if there is none. #Observe sets it.
	#observed?: _
	object: {...}
	_holds: bool

	ready: [
		if #observed == _|_ if object.apiVersion != _|_ {
			// The disjunction makes this an incomplete value, which a helper outside out.resources may have.
			#observed.kind | error("this readiness rule is given no observed object: add `out: ready.#Observe` to the module")
		},
		if #observed.kind != _|_ if #observed.kind == object.kind
		if #observed.metadata.deletionTimestamp == _|_
		if _holds {"Ready"},
		"NotReady",
	][0]
}
