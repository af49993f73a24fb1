package compose

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var composeDuplicate = &check.Rule{
	ID: "compose/duplicate", Severity: lint.Error,
	Summary: "Two composed resources are the same object",
	Doc:     "Both applies succeed, and each erases the other. The XR looks healthy while the object flips between two bodies.",
	Remedy:  "give each its own metadata.name, for example by including its resource key",
	Hooks:   check.Hooks{Relational: true, Render: checkDuplicates},
}

func checkDuplicates(p *check.Pass, r *simulate.Render) {
	type identity struct {
		kind            schema.GroupKind
		namespace, name string
	}
	first := map[identity]*simulate.Object{}
	for _, o := range r.Objects() {
		id := identity{o.GroupKind, o.Namespace(), o.Name()}
		other := first[id]
		if other == nil || id.kind.Kind == "" {
			first[id] = o
			continue
		}
		// The later line is the likelier copy.
		if a, b := other.Place(compose.NamePath), o.Place(compose.NamePath); a.File == b.File && a.Line > b.Line {
			o, other = other, o
		}
		f := finding.About(o, compose.NamePath, "resource %q is the same object, named %q, so each overwrites the other", other.Key, o.Name())
		f.Related = []lint.Related{{Place: other.Place(compose.NamePath), Message: "the other name is set here"}}
		f.Constraint = renderer.Remedy{Kind: renderer.Exclude}
		p.Report(f)
	}
}
