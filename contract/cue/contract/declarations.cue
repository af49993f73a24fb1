package contract

import "strings"

// #API names the composite resource that the module defines.
#API: {
	group!:   string
	version!: string
	kind!:    string
	plural!:  string
	scope:    *"Namespaced" | "Cluster"
	shortNames?: [...string]
	categories?: [...string]

	// More columns for `kubectl get`.
	printerColumns?: [...{
		name!:        string
		type!:        "string" | "integer" | "number" | "boolean" | "date"
		jsonPath!:    string
		description?: string
		format?:      string
		priority?:    int & >=0
	}]

	// Bounds a composite's name below Crossplane's 63 characters.
	maxNameLength?: int & >=1 & <=63

	// The versions that version has replaced, oldest first. They have the same schema.
	earlierVersions?: [...{
		name!: string

		// Defaults to true.
		served?:     bool
		deprecated?: bool

		// What clients are told. It implies deprecated.
		deprecationWarning?: string
	}]

	// Makes this module's Composition the one that an XR gets if it selects none.
	defaultComposition?: bool

	// With "Manual", an XR stays on the release that it was created under.
	defaultCompositionUpdatePolicy?: "Automatic" | "Manual"
}

// #Kinds declares, under names of your choice, the custom kinds that the module composes.
#Kinds: [string]: {
	group!:   string
	kind!:    string
	plural!:  string
	version!: string

	// Every version that objects may use. Defaults to version alone.
	servedVersions?: [...string]

	// Defaults to Namespaced.
	scope?: "Namespaced" | "Cluster"

	// One or more keys of out.resources. Objects of the kind wait until those are ready.
	installedBy?: string | [...string]

	// Objects of the kind wait until the cluster has a CRD that serves their version.
	waitUntilServed?: bool

	// Paths in the kind's rendered CRD, such as "spec.versions", that another manager may take over.
	cede?: [...string]

	// The hint of objects that have none: a condition, or a dotted path and its value.
	readiness?: {
		condition?: {
			type!:   string
			status?: "True" | "False" | "Unknown"
		}
		path?:   string
		equals?: _
	}

	// The CRD or XRD that the module renders for the kind. It supplies the fields from group to scope.
	#crd?: {...}
	if #crd.spec.names.kind != _|_ {
		let Served = [for v in #crd.spec.versions if (*v.served | true) {v}]
		let Stored = [for v in Served if (*v.storage | false) || (*v.referenceable | false) {v}]
		group:  #crd.spec.group
		kind:   #crd.spec.names.kind
		plural: #crd.spec.names.plural
		scope: [if (*#crd.spec.scope | "Namespaced") == "Namespaced" {"Namespaced"}, "Cluster"][0]
		servedVersions: [for v in Served {v.name}]
		version: *[for v in Stored {v}, for v in Served {v}][0].name | string
	}

	let Kind = kind
	let Versions = [if servedVersions != _|_ {servedVersions}, [version]][0]

	// #Object builds an object of the kind. Set #version to use another served version.
	#Object: {
		#version: *version | string
		apiVersion: [
			if #version == version {"\(group)/\(version)"},
			for served in Versions if served == #version {"\(group)/\(served)"},
			error("\(Kind) is not served in version \(#version), only in \(strings.Join(Versions, ", "))"),
		][0]
		kind: Kind
		...
	}
}

// #Requires declares what must exist in the cluster, made by someone else.
#Requires: {
	// Crossplane installs these with the release, and objects are checked against their CRDs.
	providers?: [..._#Package]
	configurations?: [..._#Package]
	crds?: [...{
		group!: string
		kind!:  string

		// Defaults to any served version.
		version?: string
	}]
	secrets?: [..._#Existing]
	configMaps?: [..._#Existing]
	services?: [..._#Existing]
	serviceAccounts?: [..._#Existing]
	persistentVolumeClaims?: [..._#Existing]

	// What must reach the containers of a name, an image pattern or both.
	containers?: [...{
		name?:  string
		image?: string
		env?: [...string]
		args?: {
			required?: [...string]

			// Every flag that the program parses.
			accepted?: [...string]
		}
	}]
}

_#Package: {
	// The OCI repository, with no tag.
	package!: string

	// A version, a range such as ">=v2.0.0", or a digest.
	version!: string
}

_#Existing: {
	// May hold the wildcard *, for names that a composite chooses.
	name!: string

	// Defaults to the composite's namespace.
	namespace?: string
	keys?: [...string]
}

// #Pipeline declares the other steps of the module's Composition.
#Pipeline: {
	// Merged, by name and in order, into out.input.environment.
	environmentConfigs?: [...string]
	before?: [..._#Step]
	after?: [..._#Step]
}

_#Step: {
	step!: string

	// The function's OCI repository, with no tag.
	package!: string

	// A semantic version range, or a digest.
	version!: string
	input?: {...}
}
