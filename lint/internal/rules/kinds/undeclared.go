package kinds

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var kindsUndeclared = &check.Rule{
	ID: "kinds/undeclared", Severity: lint.Warning,
	Summary:    "An object is rendered together with its own CRD or XRD, and does not wait for it",
	Doc:        "Crossplane checks every kind before it applies anything. While the CRD is not established the reconcile fails, so the CRD itself may never be created.",
	Remedy:     "declare the kind in #Kinds, and the engine holds the object back until the CRD is established",
	YAMLRemedy: "compose the object only once its definition is among the observed resources, and established",
	Hooks:      check.Hooks{Render: checkUndeclaredKinds},
}

func checkUndeclaredKinds(p *check.Pass, r *simulate.Render) {
	for _, crd := range r.Objects() {
		if !crd.IsDefinition() || r.Input.Observed[crd.Key] != nil {
			continue
		}
		for _, o := range r.Objects() {
			if _, _, declared := p.Declared(o.GroupKind); !declared && crd.Defines(o.GroupKind) {
				f := finding.About(o, fieldpath.New("kind"), "it is applied at once, before its definition, resource %q, exists", crd.Key)
				f.Related = []lint.Related{{Place: crd.KeyPlace(), Message: "the definition is rendered here"}}
				p.Report(f)
			}
		}
	}
}
