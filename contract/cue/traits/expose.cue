package traits

import (
	"list"
	"strings"
)

// Serves the workload on hosts, through an Ingress or an HTTPRoute as the platform chooses.
_#Expose: {
	_#Trait
	_#Routed

	// Either hosts, each sent whole to the backend, or rules, each with a host and its paths.
	hostnames: [..._#Host]
	rules: [..._#HostRule & Context]

	// The rest needs an Ingress. secretName names the Secret of managed TLS, and defaults to NAME-tls.
	secretName: *null | _#Subdomain

	// These default to the platform's.
	sslRedirect:      *null | bool
	forceSslRedirect: *null | bool
	authSigninURL:    *null | string

	// Lets in only members of these groups, through the platform's sign-in.
	allowedGroups: *null | [...=~"^[-A-Za-z0-9_.:/@]+$" | error("a group's name must be letters, digits and -_.:/@")]

	// Refused: the platform manages TLS.
	tls: *null | [...] | {...}

	_app:        _
	name:        _
	annotations: _
	serviceName: _
	servicePort: _
	let App = _app
	let Context = {_app: App, _route: {service: serviceName, port: servicePort, numbered: Type == "gateway"}}
	let Platform = _app.capabilities
	let Type = [if Platform.controllerType != _|_ {Platform.controllerType}, ""][0]

	_whole: [if len(hostnames) > 0 {_#Path & Context}]
	_rules: [
		for rule in rules {host: rule.host, paths: [for path in rule._paths {path._out}]},
		for hostname in hostnames {host: hostname, paths: [_whole[0]._out]},
	]
	let Named = [for rule in _rules if rule.host != null {rule.host}]
	_hosts: [for i, host in Named if !list.Contains(list.Take(Named, i), host) {host}]

	let Nginx = "nginx.ingress.kubernetes.io"
	_managed: {
		if Type == "ingress" {
			if Platform.certManagerClusterIssuer != _|_ {"cert-manager.io/cluster-issuer": Platform.certManagerClusterIssuer}
			for key, choice in {
				"ssl-redirect": [if sslRedirect != null {sslRedirect}, if Platform.sslRedirect != _|_ {Platform.sslRedirect}]
				"force-ssl-redirect": [if forceSslRedirect != null {forceSslRedirect}, if Platform.forceSslRedirect != _|_ {Platform.forceSslRedirect}]
				if allowedGroups != null {
					"auth-url": [if Platform.authURL != _|_ {"\(Platform.authURL)?allowed_groups=\(strings.Join(allowedGroups, ","))"}]
					"auth-signin": [if authSigninURL != null {authSigninURL}, if Platform.authSigninURL != _|_ {Platform.authSigninURL}]
					"auth-response-headers": [if Platform.authResponseHeaders != _|_ {Platform.authResponseHeaders}]
				}
			} if len(choice) > 0 {"\(Nginx)/\(key)": "\(choice[0])"}
		}
	}

	_refused: {
		if _app.rendering {
			if tls != null {error("the platform manages the TLS of expose; use the ingress trait to write your own")}
			if Type == "" {error("expose needs the platform's choice of ingress or gateway, input.environment.capabilities.controllerType")}
			if len(hostnames)+len(rules) == 0 {error("expose needs hostnames or rules")}
			if allowedGroups != null if len(allowedGroups) == 0 {error("allowedGroups is empty, which would let in everyone who can sign in")}
			if len(hostnames) > 0 && len(rules) > 0 {error("expose takes hostnames or rules, not both")}
			for i, rule in rules if rule.host == null {error("rules[\(i)] needs a host")}
			if Platform.allowedHostnameWildcard != _|_ for host in _hosts {
				if "*.\(strings.Join(list.Drop(strings.Split(host, "."), 1), "."))" != Platform.allowedHostnameWildcard || host =~ "^\\*" {
					error("the host \"\(host)\" is outside what the platform allows, one label in \(Platform.allowedHostnameWildcard)")
				}
			}
			if Type == "ingress" {
				if secretName != null && Platform.certManagerClusterIssuer == _|_ {
					error("secretName needs managed TLS, input.environment.capabilities.certManagerClusterIssuer")
				}
				if allowedGroups != null && Platform.authURL == _|_ {
					error("allowedGroups needs the platform's sign-in, input.environment.capabilities.authURL")
				}
				if authSigninURL != null && allowedGroups == null {error("authSigninURL applies to nothing without allowedGroups")}
				for key, value in annotations if value != null if _managed[key] != _|_ if _managed[key] != value {
					error("the annotation \(key) is managed by expose, which writes \"\(_managed[key])\"; leave it out")
				}
			}
			if Type == "gateway" {
				if Platform.gateway == _|_ {error("expose needs the platform's gateway, input.environment.capabilities.gateway")}
				let IngressOnly = {
					"secretName":       secretName
					"sslRedirect":      sslRedirect
					"forceSslRedirect": forceSslRedirect
					"authSigninURL":    authSigninURL
					"allowedGroups":    allowedGroups
				}
				for input, value in IngressOnly if value != null {error("\(input) needs an Ingress, and this platform routes through a gateway")}
				for rule in _rules if len(rules) > 1 if rule.paths != _rules[0].paths {
					error("an HTTPRoute serves the same paths on each of its hosts, and those of \"\(rule.host)\" differ")
				}
			}
		}
	}

	_standsFor: {ingress: "ingress", gateway: "httpRoute", "": ""}[Type]
	_backends: [for rule in _rules for path in rule.paths {path.to}]

	// cert-manager writes this Secret, on seeing the Ingress.
	let Managed = Type == "ingress" && Platform.certManagerClusterIssuer != _|_
	_writesSecret: [if !Managed {""}, if secretName != null {secretName}, "\(_app.name)-tls"][0]

	_resources: {
		if _refused != _|_ {
			if Type == "ingress" {
				ingress: _ingress & {_in: {
					app:    _app
					"name": name
					"annotations": {for key, value in annotations if value != null {(key): value}, _managed}
					rules: _rules
					class: [if Platform.ingressClassName != _|_ {Platform.ingressClassName}, null][0]
					tls: [if Managed {[{hosts: _hosts, secretName: _writesSecret}]}, null][0]
				}}
			}
			if Type == "gateway" {
				httproute: _httpRoute & {_in: {
					app:           _app
					"name":        name
					"annotations": annotations
					hostnames:     _hosts
					parents: [Platform.gateway]
					rules: [for entry in _rules[0].paths {
						matches: [{path: {type: {Prefix: "PathPrefix", Exact: "Exact"}[entry.pathType], value: entry.path}}]
						refs: [{to: entry.to, weight: null}]
					}]
				}}
			}
		}
	}
}
