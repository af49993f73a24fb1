package traits

import "strings"

// The annotations of pruneProtection and forceReplace. Argo CD reads both from one list.
_delivery: {
	has: _
	annotations: {
		if has.pruneProtection {"kustomize.toolkit.fluxcd.io/prune": "disabled"}
		if has.forceReplace {"kustomize.toolkit.fluxcd.io/force": "enabled"}
		"argocd.argoproj.io/sync-options": strings.Join([
			if has.pruneProtection {"Prune=false,Delete=false"},
			if has.forceReplace {"Force=true,Replace=true"},
		], ",")
	}
}
