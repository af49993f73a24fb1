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
	ingress: *null | [...null | {from?: null | [...null | _#Peer], ports?: null | [..._#PolicyPort]}]
	egress: *null | [...null | {to?: null | [...null | _#Peer], ports?: null | [..._#PolicyPort]}]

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
					if field != "ports" for j, peer in items {(_peerFaults & {at: "\(direction)[\(i)].\(field)[\(j)]", "peer": peer}).refused}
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
	podSelector?:       null | _#Selector
	namespaceSelector?: null | _#Selector
	ipBlock?: null | {cidr!: string, except?: [...string]}
}

_#PolicyPort: {
	port!: _#PortOrName

	// Defaults to TCP.
	protocol?: null | "TCP" | "UDP" | "SCTP" | error("protocol must be TCP, UDP or SCTP")
}

_peerFaults: {
	at:   string
	peer: _
	refused: {
		if peer == null {error("\(at) is null; a peer needs a podSelector, a namespaceSelector or an ipBlock")}
		if peer != null {
			let Given = {for field, value in peer if value != null {(field): value}}
			if len(Given) == 0 {error("\(at) names nothing; a peer needs a podSelector, a namespaceSelector or an ipBlock")}
			if Given.ipBlock != _|_ {
				if len(Given) > 1 {error("\(at) has an ipBlock beside a selector; make them two peers")}
				(_blockFaults & {"at": at, block: Given.ipBlock}).refused
			}
		}
	}
}

_blockFaults: {
	at:    string
	block: _
	let Exceptions = [if block.except != _|_ for cidr in block.except {cidr}]
	let Malformed = [for cidr in [block.cidr, for exception in Exceptions {exception}] if net.ParseCIDR(cidr) == _|_ {cidr}]
	refused: {
		for cidr in Malformed {error("\(at) has \"\(cidr)\", which is no CIDR such as 10.0.0.0/8")}
		if len(Malformed) == 0 {
			for cidr in [block.cidr, for exception in Exceptions {exception}]
			let Network = net.ParseCIDR(cidr)
			if net.ToIP16(strings.Split(cidr, "/")[0]) != net.ToIP16(Network.prefix_addr) {
				error("\(at) has \"\(cidr)\", with bits set past its prefix; the network is \(Network.prefix_addr)/\(Network.prefix_len)")
			}
			for cidr in Exceptions
			let Network = net.ParseCIDR(cidr)
			if Network.prefix_len <= net.ParseCIDR(block.cidr).prefix_len || !net.InCIDR(Network.prefix_addr, block.cidr) {
				error("\(at) excepts \(cidr), which is not strictly inside \(block.cidr)")
			}
		}
	}
}
