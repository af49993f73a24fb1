package component

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/kube/live"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/producers"
)

var componentLive = &check.Rule{
	ID: "live/component", Severity: lint.Error,
	Summary: "The cluster lacks something external that a component contract needs",
	Doc: "It looks up what was assumed offline and what live/requires does not cover: the name behind a wildcard, " +
		"keys and versions that #Requires does not list, and kinds that are known only from a source of CRDs.",
	Remedy:     "create it in the cluster, or have the module render it",
	YAMLRemedy: "create it in the cluster, or compose it",
	Hooks:      check.Hooks{Enabled: check.IsLive, Module: checkLiveComponents},
}

func checkLiveComponents(p *check.Pass) error {
	// Most renders ask the same.
	asked := map[string]bool{}
	for _, r := range p.Renders() {
		for _, d := range crdDemands(r, r.Uses()) {
			if err := confirmKind(p, d); err != nil {
				return err
			}
		}
		for _, d := range objectDemands(r) {
			question := strings.Join(append([]string{d.Kind, d.Namespace, d.Name}, d.keys...), "\x00")
			if !d.supply.Exists() || d.creator().Declared == nil || asked[question] {
				continue
			}
			asked[question] = true
			if err := confirmObject(p, r, d); err != nil {
				return err
			}
		}
	}
	return nil
}

func confirmKind(p *check.Pass, d crdDemand) error {
	// An XRD of the repository may reach the cluster together with this module, and #Kinds is for live/kinds.
	trusted := []producers.Origin{producers.InSources, producers.Platform, producers.InRequires}
	if d.err != nil || !d.serving.Serves(d.need.Version) || !slices.Contains(trusted, d.serving.Origin) {
		return nil
	}
	cluster, err := p.Live()
	if err != nil {
		return nil // live/requires returns the error
	}
	served, err := cluster.Served(schema.GroupKind{Group: d.need.Group, Kind: d.need.Kind})
	declared, declaredInVersion := false, false
	for _, entry := range p.Contracts().Requires.CRDs {
		if entry.Group == d.need.Group && entry.Kind == d.need.Kind {
			declared, declaredInVersion = true, declaredInVersion || entry.Version == d.need.Version
		}
	}
	switch {
	case err != nil:
		return err
	case len(served.Versions) == 0 && !declared:
		p.Report(d.finding(d.container.Path, d.kind(), "needs the kind %s, says %s, and the cluster does not serve it", d.kind(), d.contract.Source))
	case len(served.Versions) > 0 && d.need.Version != "" && !declaredInVersion && !slices.Contains(served.Versions, d.need.Version):
		p.Report(d.finding(d.container.Path, d.kind(), "needs %s in %s, says %s, but the cluster serves it in %s",
			d.kind(), d.need.Version, d.contract.Source, strings.Join(served.Versions, ", ")))
	}
	return nil
}

func confirmObject(p *check.Pass, r *simulate.Render, d objectDemand) error {
	cluster, err := p.Live()
	if err != nil {
		return nil // live/requires returns the error
	}
	declared, keys := d.creator().Declared, d.keys
	spelt := !declared.HasWildcard() && cmp.Or(declared.Namespace, r.Composite().Namespace) != ""
	if spelt {
		// live/requires looks for it, and for the keys that it lists.
		keys = d.keysThatAre(producers.Possible)
		if len(keys) == 0 {
			return nil
		}
	}
	presence := live.NoNamespace
	var lacking []string
	if d.Namespace != "" {
		if presence, lacking, err = cluster.Find(declared.Plural(), d.Namespace, d.Name, keys); err != nil {
			return err
		}
	}
	at, source := d.container.Path, d.contract.Source
	switch {
	case len(lacking) > 0:
		p.Report(d.finding(at, d.String(), "needs %s in %s, says %s, and the cluster's, in the namespace %q, lacks that", strings.Join(lacking, ", "), d, source, d.Namespace))
	case presence == live.Present, spelt:
	case presence == live.Absent:
		p.Report(d.finding(at, d.String(), "needs %s, says %s, and the cluster has none in the namespace %q", d, source, d.Namespace))
	default:
		reportUnchecked(p, d.finding(at, d.String(), "needs %s, which was not looked for: the cluster has no namespace %q, or you may not read it", d, d.Namespace),
			"check with `kubectl get` that it exists")
	}
	return nil
}
