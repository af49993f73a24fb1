package compose

import (
	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var composeNamespace = &check.Rule{
	ID: "compose/namespace", Severity: lint.Warning,
	Summary:    "An object names a namespace other than its XR's",
	Doc:        "Crossplane puts every object of a namespaced XR into the XR's namespace, and says so only in an event.",
	Remedy:     `leave the namespace out, or set #API.scope to "Cluster"`,
	YAMLRemedy: "leave the namespace out, or give the XRD `scope: Cluster`",
	Hooks: check.Hooks{Object: func(p *check.Pass, o *simulate.Object) {
		written := fieldpath.Text(o.Body, "metadata", "namespace")
		own := o.Render.Input.Namespace
		isMoved := o.Render.Composite().Namespace != "" && o.Scope != contract.ScopeCluster
		differs := written != "" && own != "" && written != own
		if isMoved && differs {
			p.Report(finding.About(o, namespacePath, "Crossplane creates it in the XR's namespace, %q, not in %q", own, written))
		}
	}},
}
