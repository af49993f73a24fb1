package secret

import (
	"cmp"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/producers"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var secretOwners = &check.Rule{
	ID: "secret/owners", Severity: lint.Warning,
	Summary: "Two objects write one Secret",
	Doc: "Of a Secret, a Certificate, an ExternalSecret and the like, each overwrites the other or refuses to work. An ExternalSecret whose creationPolicy is Merge or None " +
		"is not an owner. Neither is a placeholder Secret with no values.",
	Remedy: "give each its own Secret",
	Hooks:  check.Hooks{Relational: true, Render: checkSecretOwners},
}

func checkSecretOwners(p *check.Pass, r *simulate.Render) {
	type secret struct {
		cluster string
		producers.Target
	}
	owners := map[secret]producers.Producer{}
	for _, o := range r.Objects() {
		kind := o.Manifest().GroupKind
		// Routes that share a certificate's Secret are common, and cert-manager issues it once.
		if kind.Group == "" && kind != workload.Secret || kind == workload.Ingress || kind.Kind == "Gateway" {
			continue
		}
		for _, writer := range producers.Written(o) {
			createsSecret := writer.Kind == producers.Secret && writer.Creates && writer.Name != ""
			isEmptySecret := kind == workload.Secret && len(writer.Keys) == 0
			if !createsSecret || isEmptySecret {
				continue
			}
			written := secret{clusterWrittenTo(writer), writer.Target}
			first, taken := owners[written]
			if !taken {
				owners[written] = writer
				continue
			}
			if first.Object.GroupKind == o.GroupKind && first.Object.Name() == o.Name() {
				continue // compose/duplicate says so
			}
			// The later line is the likelier copy.
			if a, b := first.Object.Place(first.NamePath), o.Place(writer.NamePath); a.File == b.File && a.Line > b.Line {
				first, writer = writer, first
			}
			f := finding.About(writer.Object, writer.NamePath, "%s writes the Secret %q too", first.Object, writer.Name)
			f.Related = []lint.Related{{Place: first.Object.Place(first.NamePath), Message: "the other owner names it here"}}
			p.Report(f)
		}
	}
}

// clusterWrittenTo names the provider's configuration for a wrapped manifest, since one Secret is
// often copied to several clusters. The default one is taken to be Crossplane's own cluster.
func clusterWrittenTo(writer producers.Producer) string {
	if wrapped := writer.Object.Manifest().Path; len(wrapped) > 0 && writer.NamePath.HasPrefix(wrapped) {
		return cmp.Or(fieldpath.Text(writer.Object.Body, "spec", "providerConfigRef", "name"), "default")
	}
	return "default"
}
