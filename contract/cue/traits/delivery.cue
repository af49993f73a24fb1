package traits

import "strings"

// What pruneProtection and forceReplace add to an object. Argo CD reads both from one list.
_deliveryAnnotations: {
	used: _
	let Keep = used.pruneProtection != _|_
	let Replace = used.forceReplace != _|_
	let Options = [if Keep {"Prune=false,Delete=false"}, if Replace {"Force=true,Replace=true"}]
	out: {
		if Keep {"kustomize.toolkit.fluxcd.io/prune": "disabled"}
		if Replace {"kustomize.toolkit.fluxcd.io/force": "enabled"}
		"argocd.argoproj.io/sync-options": strings.Join(Options, ",")
	}
}
