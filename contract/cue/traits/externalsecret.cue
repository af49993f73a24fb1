package traits

import "cuegate.dev/ready"

// An ExternalSecret, which fills a Secret from a store.
_#ExternalSecret: {
	_#SecretWriter

	// Names the ExternalSecret. Defaults to NAME-LABEL.
	secretName: *null | _#Subdomain

	// Names the Secret. Defaults to secretName.
	targetSecretName: *null | _#Subdomain

	// Defaults to the platform's.
	secretStoreRef: *null | _#StoreRef

	// Single values. The remote key defaults to NAMESPACE/SECRETNAME, and its property to secretKey.
	data: [...{
		secretKey!: =~_dataKey | error("secretKey must be letters, digits, dashes, underscores and dots")
		remoteRef?: null | _#RemoteRef
	}]

	// Every property of one remote key, or every key that matches.
	dataFrom: [...{
		extract?: _#RemoteRef & {key!: string}
		find?: {path?: string, name?: regexp!: string, tags?: [string]: string}
	}]

	// Defaults to 1h.
	refreshInterval: *null | _#Duration

	// Gives the container every key as an environment variable.
	envFrom: *null | bool

	_app: _
	_key: _
	let Name = [if secretName != null {secretName}, "\(_app.name)-\(_key)"][0]
	let Store = [if secretStoreRef != null {secretStoreRef}, _app.capabilities.secretStoreRef][0]
	_writesSecret: [if targetSecretName != null {targetSecretName}, Name][0]
	_envFrom: [if envFrom == true {secretRef: name: _writesSecret}]

	_refused: {
		if _app.rendering {
			if secretStoreRef == null && _app.capabilities.secretStoreRef == _|_ {
				error("set secretStoreRef, as the platform gives no input.environment.capabilities.secretStoreRef")
			}
			if len(data)+len(dataFrom) == 0 {error("an external secret needs at least one entry in data or dataFrom")}
			for i, entry in dataFrom if len(entry) != 1 {error("dataFrom[\(i)] needs either extract or find")}
			if len({for entry in data {(entry.secretKey): true}}) < len(data) {error("a secretKey is in data twice")}
			if envFrom == true {
				if !_app.workload.exists {error("envFrom applies to nothing, as there is no workload")}
				for entry in data if entry.secretKey !~ "^[A-Za-z_][A-Za-z0-9_]*$" {
					error("envFrom makes each key a variable, and \"\(entry.secretKey)\" is no variable's name")
				}
			}
		}
	}

	_resources: {
		if _refused != _|_ {
			"external-secret-\(_key)": {
				ready.#Condition
				object: {
					apiVersion: "external-secrets.io/v1"
					kind:       "ExternalSecret"
					metadata: {_app.metadata, name: Name}
					spec: {
						"refreshInterval": [if refreshInterval != null {refreshInterval}, "1h"][0]
						secretStoreRef: {name: Store.name, kind: [if Store.kind != _|_ {Store.kind}, "ClusterSecretStore"][0]}
						target: name: _writesSecret
						if len(data) > 0 {
							"data": [for entry in data {
								let Given = {
									for part, ref in entry if part == "remoteRef" if ref != null
									for field, value in ref if value != null {(field): value}
								}
								secretKey: entry.secretKey
								remoteRef: {
									Given
									if Given.key == _|_ {key: "\(_app.namespace)/\(Name)"}
									if Given.property == _|_ {property: entry.secretKey}
								}
							}]
						}
						if len(dataFrom) > 0 {
							"dataFrom": [for entry in dataFrom {
								for way, query in entry {(way): {for field, value in query if value != null {(field): value}}}
							}]
						}
					}
				}
			}
		}
	}
}

_#StoreRef: {
	name!: _#Subdomain

	// Defaults to ClusterSecretStore.
	kind?: "ClusterSecretStore" | "SecretStore" | error("kind must be ClusterSecretStore or SecretStore")
}

_#RemoteRef: {
	key?: null | string

	// "" reads the whole remote value.
	property?:         null | string
	version?:          null | string
	decodingStrategy?: null | "Auto" | "Base64" | "Base64URL" | "None" | error("decodingStrategy must be Auto, Base64, Base64URL or None")
}
