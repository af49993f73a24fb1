package traits

import (
	"net"
	"strings"

	"cuegate.dev/ready"
)

// A NetworkPolicy on the workload's pods. A direction that is given is isolated: [] allows nothing,
// and the rule {} allows everything.
_#NetworkPolicy: {
	_#Trait

	// Defaults to NAME-allow.
	name: *null | _#Subdomain
	ingress: *null | [...null | {from?: null | [...null | _#Peer & {_rendering: _app.rendering}], ports?: null | [..._#PolicyPort]}]
	egress: *null | [...null | {to?: null | [...null | _#Peer & {_rendering: _app.rendering}], ports?: null | [..._#PolicyPort]}]

	_app: _
	let Directions = {if ingress != null {"ingress": ingress}, if egress != null {"egress": egress}}

	_refused: {
		if _app.rendering {
			if !_app.workload.exists {error("networkPolicy needs a workload, whose pods it selects")}
			if len(Directions) == 0 {error("networkPolicy needs ingress, egress or both; [] allows nothing")}
			for direction, rules in Directions for i, rule in rules {
				if rule == null {error("\(direction)[\(i)] is null, which the API server would store as a rule that allows everything")}
				if rule != null for field, items in rule if items != null {
					if len(items) == 0 {error("\(direction)[\(i)].\(field) is empty, which would allow everything; leave it out to mean that")}
					for j, item in items if item == null {error("\(direction)[\(i)].\(field)[\(j)] is null, and a list has no place for that")}
				}
			}
		}
	}

	_resources: {
		if _refused != _|_ {
			"network-policy": {
				ready.#Exists
				object: {
					apiVersion: "networking.k8s.io/v1"
					kind:       "NetworkPolicy"
					metadata: {_app.metadata, "name": [if name != null {name}, "\(_app.name)-allow"][0]}
					spec: {
						podSelector: matchLabels: _app.selector
						policyTypes: [for direction, _ in Directions {strings.ToTitle(direction)}]
						for direction, rules in Directions if len(rules) > 0 {
							(direction): [for rule in rules {
								for field, items in rule if items != null {
									(field): [for item in items {for key, value in item if value != null {(key): value}}]
								}
							}]
						}
					}
				}
			}
		}
	}
}

_#Peer: {
	// Alone, it selects in the workload's namespace.
	podSelector:       *null | _#Selector
	namespaceSelector: *null | _#Selector
	ipBlock: *null | {cidr!: string, except?: [...string]}

	_rendering: bool
	let Selects = len([for selector in [podSelector, namespaceSelector] if selector != null {true}]) > 0
	let Blocks = [if ipBlock != null {ipBlock.cidr}, if ipBlock.except != _|_ for cidr in ipBlock.except {cidr}]
	let Malformed = [for cidr in Blocks if net.ParseCIDR(cidr) == _|_ {cidr}]

	_refused: {
		if _rendering {
			if ipBlock == null && !Selects {error("this peer names nothing; give it a podSelector, a namespaceSelector or an ipBlock")}
			if ipBlock != null && Selects {error("this peer has an ipBlock beside a selector; make them two peers")}
			for cidr in Malformed {error("\"\(cidr)\" is no CIDR such as 10.0.0.0/8")}
			if len(Malformed) == 0 for i, cidr in Blocks {
				let Network = net.ParseCIDR(cidr)
				if net.ToIP16(strings.Split(cidr, "/")[0]) != net.ToIP16(Network.prefix_addr) {
					error("\(cidr) has bits set past its prefix; the network is \(Network.prefix_addr)/\(Network.prefix_len)")
				}
				if i > 0 if Network.prefix_len <= net.ParseCIDR(Blocks[0]).prefix_len || !net.InCIDR(Network.prefix_addr, Blocks[0]) {
					error("the exception \(cidr) is not strictly inside \(Blocks[0])")
				}
			}
		}
	}
}

_#PolicyPort: {
	port!: _#PortOrName

	// Defaults to TCP.
	protocol?: null | "TCP" | "UDP" | "SCTP" | error("protocol must be TCP, UDP or SCTP")
}
