package m

import "cuegate.dev/contract"

#Kinds: contract.#Kinds & {
	widget: #crd: spec: {
		group: "example.org"
		names: {kind: "Widget", plural: "widgets"}
		scope: "Cluster"
		versions: [{name: "v1alpha1", served: false}, {name: "v1beta1", served: true}, {name: "v1", served: true, storage: true}]
	}
	gadget: {group: "example.org", kind: "Gadget", plural: "gadgets", version: "v2", installedBy: "operator"}
}

out: {
	input: {spec: {version?: string}, ...}
	resources: operator: {ready: "Ready", object: {apiVersion: "v1", kind: "ConfigMap"}}
	resources: gadget: object: #Kinds.gadget.#Object & {spec: size: 3}
	resources: widget: object: #Kinds.widget.#Object & {
		if input.spec.version != _|_ {#version: input.spec.version}
	}
	status: widget: #Kinds.widget
}
