// Package contract holds the closed definitions of a module, so that an editor and `cue vet`
// catch a misspelt field before any render.
package contract

// #Transform is the shape of a module's `out`.
#Transform: {
	input: #Input

	// The composed objects. A key is an object's identity: renaming it deletes the object.
	resources: [string]: #Resource

	// Written to the composite's status.
	status?: _

	// Objects to read from the cluster. They arrive in input.requiredResources, under the same keys.
	requirements?: [string]: #Requirement

	// Conditions of the composite, by type.
	conditions?: [string]: #Condition

	// Events of the composite, by reason.
	events?: [string]: #Event

	// Merged into the pipeline's context, for later steps.
	context?: {...}
}

// #Input is what a render is given.
#Input: {
	// The composite's spec. Bind it to the module's schema with `spec: #Spec`.
	spec: _
	metadata: {
		name:       string
		namespace?: string
	}

	// The merged data of the Composition's EnvironmentConfigs.
	environment: {...}

	// What each requirement matched. An empty list means that nothing did, or nothing yet.
	requiredResources?: [string]: [...#Required]

	// Each of the rest is filled only if the module declares it as a regular field.

	// The composed objects that exist, by key.
	observedResources?: [string]: #ObservedResource

	// The connection details of those that have any, by key and name. All are secret.
	connectionDetails?: [string]: [string]: string | bytes

	// More of the composite's metadata.
	composite?: {
		labels: [string]:      string
		annotations: [string]: string
		uid: string
	}

	// What earlier steps left in the pipeline's context, apart from the environment.
	context?: {...}
}

// #Condition is one entry of out.conditions.
#Condition: {
	status!:  bool | "True" | "False" | "Unknown"
	reason!:  string
	message?: string
}

// #Event is one entry of out.events.
#Event: {
	// Defaults to Normal.
	type?:    "Normal" | "Warning"
	message!: string
}

// #Resource is one entry of out.resources.
#Resource: {
	object: _#Object

	// With no hint, the object counts as not ready.
	ready?: "Ready" | "NotReady"
}

// #Requirement selects objects by matchName or by matchLabels, never both.
#Requirement: {
	apiVersion: string
	kind:       string
	matchName?: string
	matchLabels?: [string]: string
	namespace?: string
}

// #Required is an object that a requirement matched.
#Required: _#Object

// #ObservedResource is a composed object as the cluster holds it.
#ObservedResource: _#Object

_#Object: {
	apiVersion: string
	kind:       string
	...
}
