package kinds

import (
	"path"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var kindsVersion = &check.Rule{
	ID: "kinds/version", Severity: lint.Error,
	Summary: "An object has a version that its entry in #Kinds does not serve",
	Doc:     "Crossplane cannot map such an object to a resource, and applies nothing.",
	Remedy:  "use a served version, or add this one to servedVersions",
	Hooks: check.Hooks{Object: func(p *check.Pass, o *simulate.Object) {
		name, declared, ok := p.Declared(o.GroupKind)
		if version := path.Base(fieldpath.Text(o.Body, "apiVersion")); ok && o.Kind.Status != apiserver.NotServed && !slices.Contains(declared.ServedVersions, version) {
			f := finding.About(o, fieldpath.New("apiVersion"), "#Kinds says that %s is served in %s, not in %s", o.GroupKind, strings.Join(declared.ServedVersions, ", "), version)
			f.Related = []lint.Related{{Place: p.Renderer.Place(renderer.PartKinds, fieldpath.New(name, "version")), Message: "the kind is declared here"}}
			p.Report(f)
		}
	}},
}
