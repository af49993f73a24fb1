package traits

import (
	"list"
	"time"

	"cuegate.dev/ready"
)

// A cert-manager Certificate, signed by the platform's issuer.
_#Certificate: {
	_#SecretWriter

	// Names the Secret and the Certificate. Defaults to NAME-LABEL.
	secretName: *null | _#Subdomain
	dnsNames: [..._#Host]

	// Default to 2160h and 360h.
	duration:    *null | _#Duration
	renewBefore: *null | _#Duration

	privateKey: *null | {
		// Defaults to RSA.
		algorithm?:      null | "RSA" | "ECDSA" | "Ed25519" | error("algorithm must be RSA, ECDSA or Ed25519")
		size?:           null | int
		encoding?:       null | "PKCS1" | "PKCS8" | error("encoding must be PKCS1 or PKCS8")
		rotationPolicy?: null | "Never" | "Always" | error("rotationPolicy must be Never or Always")
	}

	_app: _
	_key: _
	_writesSecret: [if secretName != null {secretName}, "\(_app.name)-\(_key)"][0]
	let Duration = [if duration != null {duration}, "2160h"][0]
	let RenewBefore = [if renewBefore != null {renewBefore}, "360h"][0]
	let Key = {if privateKey != null for field, value in privateKey if value != null {(field): value}}

	_refused: {
		if _app.rendering {
			if _app.capabilities.issuerRef == _|_ {
				error("a certificate needs the platform's issuer, input.environment.capabilities.issuerRef")
			}
			if len(dnsNames) == 0 {error("a certificate needs at least one of dnsNames")}
			if time.ParseDuration(Duration) < time.Hour {error("duration must be at least 1h")}
			if time.ParseDuration(RenewBefore) < 5*time.Minute {error("renewBefore must be at least 5m")}
			if time.ParseDuration(RenewBefore) >= time.ParseDuration(Duration) {
				error("renewBefore, \(RenewBefore), must be shorter than duration, \(Duration)")
			}
			if Key.size != _|_ {
				let Algorithm = [if Key.algorithm != _|_ {Key.algorithm}, "RSA"][0]
				if Algorithm == "RSA" && (Key.size < 2048 || Key.size > 8192) {error("the size of an RSA key must be from 2048 to 8192")}
				if Algorithm == "ECDSA" && !list.Contains([256, 384, 521], Key.size) {error("the size of an ECDSA key must be 256, 384 or 521")}
				if Algorithm == "Ed25519" {error("an Ed25519 key has no size to choose")}
			}
		}
	}

	_resources: {
		if _refused != _|_ {
			"certificate-\(_key)": {
				ready.#Condition
				object: {
					apiVersion: "cert-manager.io/v1"
					kind:       "Certificate"
					metadata: {_app.metadata, name: _writesSecret}
					spec: {
						secretName:  _writesSecret
						"dnsNames":  dnsNames
						duration:    Duration
						renewBefore: RenewBefore
						issuerRef: {
							// Embedded instead, it has CUE 0.17 take the test below for false.
							for field, value in _app.capabilities.issuerRef {(field): value}
							if _app.capabilities.issuerRef.kind == _|_ {kind: "ClusterIssuer"}
							...
						}
						if privateKey != null {"privateKey": Key}
					}
				}
			}
		}
	}
}
