package compose

import (
	"slices"
	"strings"

	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var composeRBAC = &check.Rule{
	ID: "compose/rbac", Severity: lint.Notice,
	Summary: "Crossplane needs RBAC permissions for a composed kind",
	Doc:     "Out of the box Crossplane may compose only a few built-in kinds, XRs and providers' kinds. Without a grant the reconcile times out with an error that does not name the cause.",
	Remedy:  "apply the ClusterRole that `cuegate generate --rbac` prints, then list the kinds under rbac.granted in .cuegate.yaml",
	Hooks:   check.Hooks{Module: checkRBAC},
}

func checkRBAC(p *check.Pass) error {
	granted := p.Config.RBAC.Granted
	var names []string
	var at lint.Place
	for _, need := range p.Needs() {
		if !slices.Contains(granted, "*") && !slices.Contains(granted, need.Kind.Kind) && !slices.Contains(granted, need.Kind.String()) {
			names = append(names, need.Kind.String())
			if at.IsZero() {
				at = need.Place()
			}
		}
	}
	if len(names) > 0 {
		p.Reportf(at, "Crossplane's default RBAC does not cover %s", strings.Join(names, ", "))
	}
	return nil
}
