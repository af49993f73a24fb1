package traits

import "strings"

// What pruneProtection and forceReplace add to an object. Argo CD reads both from one list.
_delivery: {
	used: _
	let Keep = used.pruneProtection != _|_
	let Replace = used.forceReplace != _|_
	object: {
		if Keep || Replace {
			metadata: annotations: {
				if Keep {"kustomize.toolkit.fluxcd.io/prune": "disabled"}
				if Replace {"kustomize.toolkit.fluxcd.io/force": "enabled"}
				"argocd.argoproj.io/sync-options": strings.Join([if Keep {"Prune=false,Delete=false"}, if Replace {"Force=true,Replace=true"}], ",")
			}
		}
	}
}
