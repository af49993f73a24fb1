package check

import "github.com/cuegate/cuegate/internal/simulate"

// AndWrapped makes an Object hook see the manifest inside a provider-kubernetes Object too.
// It is for the rules on what an API server says; what Crossplane does stops at the wrapper.
func AndWrapped(hook func(*Pass, *simulate.Object)) func(*Pass, *simulate.Object) {
	return func(p *Pass, composed *simulate.Object) {
		for _, o := range simulate.WithWrapped(composed) {
			hook(p, o)
		}
	}
}
