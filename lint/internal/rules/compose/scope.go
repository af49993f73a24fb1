package compose

import (
	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var composeScope = &check.Rule{
	ID: "compose/scope", Severity: lint.Error,
	Summary: "An object's scope does not match the XR's",
	Doc: "A namespaced XR cannot own a cluster-scoped object: Crossplane then applies nothing. Under a cluster-scoped XR, " +
		"a namespaced object without a namespace leaves the XR stuck even after the module is fixed.",
	Remedy:     `compose a namespaced kind instead, or set #API.scope to "Cluster"`,
	YAMLRemedy: "compose a namespaced kind instead, or give the XRD `scope: Cluster`",
	Hooks:      check.Hooks{Object: checkScope},
}

var namespacePath = fieldpath.New("metadata", "namespace")

func checkScope(p *check.Pass, o *simulate.Object) {
	// A namespace of another type is refused as that.
	written, _ := namespacePath.Get(o.Body)
	switch namespaced := o.Render.Composite().Namespace != ""; {
	case namespaced && o.Scope == contract.ScopeCluster:
		f := finding.About(o, fieldpath.New("kind"), "the kind is cluster-scoped, so a namespaced XR cannot compose it, and Crossplane applies nothing")
		f.Related = []lint.Related{{Place: scopePlace(p), Message: "the XR's scope is set here"}}
		p.Report(f)
	case !namespaced && o.Scope == contract.ScopeNamespaced && (written == nil || written == ""):
		f := finding.About(o, namespacePath, "the kind is namespaced, and a cluster-scoped XR has no namespace to give it")
		f.Remedy = "set metadata.namespace"
		p.Report(f)
	}
}

func scopePlace(p *check.Pass) source.Place {
	if p.IsYAML() && p.XRD != nil {
		return p.XRD.APIPlace(fieldpath.New("scope"))
	}
	return p.Renderer.Place(renderer.PartScope, nil)
}
