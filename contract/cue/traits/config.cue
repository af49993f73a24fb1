package traits

import (
	"encoding/base64"
	"list"

	"cuegate.dev/ready"
)

_dataKey:     "^(\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*)$"
_maxDataSize: 1Mi

_#Data: {
	[=~_dataKey & !~"^.{254}"]: null | string | error("a value must be a string")
	[!~_dataKey]:               error("a key must be letters, digits, dashes, underscores and dots, and not . or start with ..")
	[=~"^.{254}"]:              error("a key must be at most 253 characters")
}

// A ConfigMap.
_#ConfigMap: {
	_#Mountable

	// Defaults to NAME-LABEL.
	name: *null | _#Subdomain
	data: _#Data

	_app: _
	_key: _
	let Name = [if name != null {name}, "\(_app.name)-\(_key)"][0]
	let Data = {for key, value in data if value != null {(key): value}}
	_source: configMap: "name": Name

	_refused: {
		if _app.rendering {
			if list.Sum([for value in Data {len(value)}]) > _maxDataSize {error("a ConfigMap holds at most 1 MiB")}
		}
	}
	_resources: {
		if _refused != _|_ {
			"config-map-\(_key)": {
				ready.#Exists
				object: {apiVersion: "v1", kind: "ConfigMap", metadata: {_app.metadata, name: Name}, data: Data}
			}
		}
	}
}

// A Secret. Its values show in every render; prefer externalSecrets. No refusal quotes one.
_#Secret: {
	_#SecretWriter

	// Defaults to NAME-LABEL.
	name: *null | _#Subdomain

	// Values as text.
	stringData: *null | {...} | error("stringData must be a struct of strings")

	// Values in base64.
	data: *null | {...} | error("data must be a struct of strings in base64")

	type:      *null | string
	immutable: *null | bool

	_app: _
	_key: _
	_writesSecret: [if name != null {name}, "\(_app.name)-\(_key)"][0]
	_plain: _#Data & {if stringData != null for key, value in stringData if value != null {(key): value}}
	_encoded: _#Data & {if data != null for key, value in data if value != null {(key): value}}

	_refused: {
		if _app.rendering {
			for key, value in _encoded {
				if _plain[key] != _|_ {error("the key \"\(key)\" is in both data and stringData")}
				if value !~ _base64 {error("the value of \"\(key)\" in data is not base64; stringData takes text")}
			}
			let Sizes = [
				for value in _plain {len(value)},
				for value in _encoded if value =~ _base64 {len(base64.Decode(null, value))},
			]
			if list.Sum(Sizes) > _maxDataSize {error("a Secret holds at most 1 MiB")}
		}
	}
	_resources: {
		if _refused != _|_ {
			"secret-\(_key)": {
				ready.#Exists
				object: {
					apiVersion: "v1"
					kind:       "Secret"
					metadata: {_app.metadata, name: _writesSecret}
					if type != null {"type": type}
					if immutable != null {"immutable": immutable}
					data: {
						for key, value in _plain if _encoded[key] == _|_ {(key): base64.Encode(null, value)}
						for key, value in _encoded {(key): value}
					}
				}
			}
		}
	}
}

_base64: "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$"
