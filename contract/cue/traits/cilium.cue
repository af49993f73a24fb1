package traits

import "cuegate.dev/ready"

// A CiliumNetworkPolicy. Rules are spelt as Cilium spells them.
_#CiliumNetworkPolicy: {
	_#Trait

	// Defaults to NAME-LABEL.
	name: *null | _#Subdomain

	// The workload's own pods are {matchLabels: WORKLOAD.identity.selector}; {} is every pod of the namespace.
	endpointSelector: *null | _#EndpointSelector

	ingress: *null | [...{
		_#CiliumRule
		fromEndpoints?: [..._#EndpointSelector]
		fromNodes?: [..._#EndpointSelector]
		fromEntities?: [...string]
		fromCIDR?: [...string]
		fromCIDRSet?: [..._#CIDRRule]
		fromGroups?: [...{...}]
	}]
	egress: *null | [...{
		_#CiliumRule
		toEndpoints?: [..._#EndpointSelector]
		toNodes?: [..._#EndpointSelector]
		toEntities?: [...string]
		toCIDR?: [...string]
		toCIDRSet?: [..._#CIDRRule]
		toGroups?: [...{...}]
		toFQDNs?: [...{matchName?: string, matchPattern?: string}]
		toServices?: [...{
			k8sService?: {serviceName?: string, namespace?: string}
			k8sServiceSelector?: {selector!: _#EndpointSelector, namespace?: string}
		}]
	}]

	_app: _
	_key: string
	let Rules = {for direction, rules in {"ingress": ingress, "egress": egress} if rules != null if len(rules) > 0 {(direction): rules}}

	_refused: {
		if _app.rendering {
			if endpointSelector == null {error("a Cilium policy needs an endpointSelector; {} selects every pod of the namespace")}
			if len(Rules) == 0 {error("a Cilium policy needs at least one rule in ingress or egress")}
			for direction, rules in Rules for i, rule in rules if rule.icmps != _|_
			for icmp in rule.icmps for field in icmp.fields if field.type == _|_ {
				error("an ICMP field of \(direction)[\(i)] has no type")
			}
		}
	}

	_resources: {
		if _refused != _|_ {
			"cilium-network-policy-\(_key)": {
				ready.#Exists
				object: {
					apiVersion: "cilium.io/v2"
					kind:       "CiliumNetworkPolicy"
					metadata: {_app.metadata, "name": [if name != null {name}, "\(_app.name)-\(_key)"][0]}
					spec: {Rules, "endpointSelector": endpointSelector}
				}
			}
		}
	}
}

_#CiliumRule: {
	toPorts?: [...{
		ports?: [...{
			port!:     string | error("Cilium takes a port as a string, such as \"443\"")
			endPort?:  _#Port
			protocol?: string
		}]
		rules?: {
			http?: [...{
				method?: string
				path?:   string
				host?:   string
				headers?: [...string]
				headerMatches?: [...{name!: string, ...}]
			}]
			dns?: [...{matchName?: string, matchPattern?: string}]
		}
		serverNames?: [...string]
		terminatingTLS?: {secret!: {name!: string, namespace?: string}, ...}
		originatingTLS?: {secret!: {name!: string, namespace?: string}, ...}
		listener?: {name!: string, envoyConfig!: {name!: string, kind?: string}, priority?: int}
	}]
	icmps?: [...{fields: [...{type?: int | string, family?: "IPv4" | "IPv6"}]}]
	authentication?: mode!: string
}

// Cilium drops a key that it does not know, and the selector then matches more.
_#EndpointSelector: {
	matchLabels?: [string]: string | error("a selector's label needs a string; leaving it out would select more")
	matchExpressions?: [...{
		key!:      string
		operator!: "In" | "NotIn" | "Exists" | "DoesNotExist" | error("operator must be In, NotIn, Exists or DoesNotExist")
		values?: [...string]
	}]
}

_#CIDRRule: {
	cidr?: string
	except?: [...string]
	cidrGroupRef?:      string
	cidrGroupSelector?: _#EndpointSelector
}
