package app

#API: {group: "enum.example.com", version: "v1", kind: "App", plural: "apps"}

#Spec: type: #Type

out: {
	input: {spec: #Spec, metadata: {name: string, namespace: string}}
	resources: config: ready: "Ready"
	resources: config: object: {
		apiVersion: "v1"
		kind:       "ConfigMap"
		metadata: name: input.metadata.name
		data: type:     input.spec.type
	}
}
