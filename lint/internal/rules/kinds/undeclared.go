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
	Remedy:     "declare the kind in #Kinds, and the function delays the object until the CRD is established",
	YAMLRemedy: "compose the object only once its definition is among the observed resources, and established",
	Hooks:      check.Hooks{Render: checkUndeclaredKinds},
}

func checkUndeclaredKinds(p *check.Pass, r *simulate.Render) {
	for _, crd := range r.Objects() {
		if !crd.IsDefinition() || r.Input.Observed[crd.Key] != nil {
			continue
		}
		var early []*simulate.Object
		for _, o := range r.Objects() {
			if _, _, declared := p.Declared(o.GroupKind); !declared && crd.Defines(o.GroupKind) {
				early = append(early, o)
			}
		}
		if len(early) == 0 {
			continue
		}
		// One declaration holds back every object of the kind.
		kind := fieldpath.New("kind")
		f := finding.About(early[0], kind, "it is applied at once, before its definition, resource %q, exists", crd.Key)
		f.Related = []lint.Related{{Place: crd.KeyPlace(), Message: "the definition is rendered here"}}
		for _, o := range finding.FirstFew(early[1:]) {
			f.Related = finding.AddRelated(f, o.Place(kind), o.String()+" does not wait for it either")
		}
		p.Report(f)
	}
}
