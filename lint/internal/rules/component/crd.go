package component

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/producers"
)

var componentCRD = &check.Rule{
	ID: "component/crd", Severity: lint.Error,
	Summary: "A component needs a CRD that nothing installs or declares, or only in other versions",
	Doc: "A controller that watches a kind which is not served exits. A kind counts if the API renders its CRD, " +
		"#Kinds or #Requires declares it, or a source of CRDs has it.",
	Remedy:     "render the CRD or, if it is installed elsewhere, declare it under crds in #Requires",
	YAMLRemedy: "compose the CRD or, if it is installed elsewhere, save it with `cuegate crds pull`",
	Hooks:      check.Hooks{Relational: true, Render: checkRequiredCRDs, Module: checkRequiredCRDSources},
}

func checkRequiredCRDs(p *check.Pass, r *simulate.Render) {
	for _, d := range crdDemands(r, crdUses(r)) {
		switch {
		case d.err != nil, d.serving.Serves(d.need.Version):
		case d.serving.Origin == producers.Nobody:
			p.Report(d.finding(d.container.Path, d.kind(), "needs the kind %s, says %s, and nothing installs or declares it", d.kind(), d.contract.Source))
		default:
			p.Report(otherVersions(d))
		}
	}
}

// crdUses adds #Requires, which may name a version that a known CRD does not serve.
func crdUses(r *simulate.Render) []simulate.Use {
	if r.Generated {
		return r.Uses()
	}
	return append(r.Uses(), simulate.Use{Contract: r.Module.Contracts().Requires})
}

func otherVersions(d crdDemand) lint.Finding {
	needed := strings.TrimSuffix(d.kind()+" in "+d.need.Version, " in ")
	served := cmp.Or(strings.Join(d.serving.Versions, ", "), "no version")
	f := d.finding(d.container.Path, needed, "needs %s, says %s, but it is served in %s", needed, d.contract.Source, served)
	f.Related = append(f.Related, lint.Related{Place: d.serving.Place, Message: "the served versions are given here"})
	if crd := d.serving.Definition; crd != nil {
		f = finding.About(crd, d.serving.VersionsPath, "it serves %s, but %s needs %s", served, d.contract.Source, needed)
		f.Cause, f.Related = needed, d.related()
	}
	f.Remedy = "serve the version that is needed, or run an image that takes a served one"
	return f
}

func checkRequiredCRDSources(p *check.Pass) error {
	for _, r := range p.Renders() {
		for _, d := range crdDemands(r, r.Uses()) {
			if d.err != nil {
				return fmt.Errorf("look for the CRD of %s, which %s needs: %w", d.kind(), d.contract.Source, d.err)
			}
		}
	}
	return nil
}
