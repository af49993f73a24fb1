package kinds

import (
	"maps"
	"slices"

	"github.com/cuegate/cuegate/internal/kube/crds"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var liveKinds = &check.Rule{
	ID: "live/kinds", Severity: lint.Error,
	Summary: "The cluster contradicts an entry of #Kinds",
	Doc:     "The declared plural, scope and versions are compared with what the cluster serves. A kind that the module does not install must be there already.",
	Remedy:  "declare the plural, scope and versions that the cluster serves, or install a CRD that matches",
	Hooks:   check.Hooks{Enabled: check.IsLive, Module: checkLiveKinds},
}

func checkLiveKinds(p *check.Pass) error {
	cluster, err := p.Live()
	if err != nil {
		return err
	}
	kinds := p.Renderer.Declarations().Kinds
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		d := kindDeclaration{pass: p, name: name, Kind: kinds[name]}
		// The module's own CRD replaces the cluster's, and kinds/declaration compares with that.
		if d.Group == "" || d.Kind.Kind == "" || slices.ContainsFunc(p.Seen(), func(o *simulate.Object) bool { return o.Defines(d.groupKind()) }) {
			continue
		}
		served, err := cluster.Served(d.groupKind())
		switch {
		case err != nil:
			return err
		case len(served.Versions) > 0:
			for _, c := range crds.Contradictions(d.Kind, served) {
				d.report(c.Key, "in the cluster, %s", c.Message)
			}
		case len(d.InstalledBy) == 0 && !d.WaitUntilServed:
			d.report("kind", "the cluster does not serve %s, and nothing in the module installs it", d.groupKind())
		}
	}
	return nil
}
