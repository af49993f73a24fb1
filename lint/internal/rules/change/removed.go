package change

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

// The checker itself reports under this rule, since the module is no longer there to be checked.
var changeRemoved = &check.Rule{
	ID: "change/removed", Severity: lint.Warning,
	Summary: "An API or a Composition is deleted",
	Doc: "What was published stays, so nothing breaks until the XRD is uninstalled. Where a cluster is synced from the repository, that happens on merge: " +
		"make this rule an error there. It is always an error where a Composition stays in the repository and is no longer checked.",
	Remedy: "delete or move the XRs before the XRD leaves the cluster",
}
