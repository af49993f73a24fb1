package search

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/lifecycle"
	"github.com/cuegate/cuegate/lint/internal/search"
)

// The search is a stage of the driver, and reports under these rules, so they have no hooks.

var searchIncomplete = &check.Rule{
	ID: search.RuleIncomplete, Severity: lint.Notice,
	Summary: "Not every value was tried in generated XRs",
	Doc:     "cuegate generates XRs, starting from the fixtures, up to a fixed amount of work. An API that renders slowly or rejects most specs, or a very wide schema, can use that up.",
	Remedy:  "add a fixture that renders, or pass --search deep",
}

var searchUnreached = &check.Rule{
	ID: search.RuleUnreached, Severity: lint.Notice,
	Summary: "No fixture or generated XR reaches a branch of the transform",
	Doc:     "What the branch sets was never sent to the API server. Usually it needs an environment, or a required or observed object, that no fixture has. Only branches that are written within out.resources are tracked.",
	Remedy:  "add a fixture that reaches the branch, or remove the branch",
}

var searchDrift = &check.Rule{
	ID: search.RuleDrift, Severity: lint.Warning,
	Summary: "The API server accepts a generated spec that #Spec rejects",
	Doc:     "Such an XR is stored, and every render of it fails. Where xrd/drift has named the constraint already, this rule is silent.",
	Remedy:  `state the constraint for the API server too, with @cuegate(rule="…", message="…")`,
}

var searchWithdrawn = &check.Rule{
	ID: lifecycle.RuleWithdrawn, Severity: lint.Warning,
	Summary: "An object is left out when what it waited for stops being ready",
	Doc: "Crossplane deletes what a render leaves out. A guard that orders creation thus turns a restart of one resource, or a missing requirement, into the deletion of another. " +
		"It is an error unless that deletion is known to be harmless, as for change/data-loss.",
	Remedy: "keep rendering it once it exists: add `|| observedResources.KEY != _|_` to its guard",
}

var searchEarlyReady = &check.Rule{
	ID: lifecycle.RuleEarlyReady, Severity: lint.Warning,
	Summary: "The XR becomes ready before all of its resources are composed",
	Doc:     "Crossplane knows only the resources of the present render. Whatever waits for the XR goes ahead before the rest exists.",
	Remedy:  "keep the earlier resource NotReady until the later one is rendered",
}

var searchNeverReady = &check.Rule{
	ID: lifecycle.RuleNeverReady, Severity: lint.Warning,
	Summary:    "A resource can never be ready",
	Doc:        "Its hint is NotReady whatever the cluster does, or it waits for a condition that a kind never gets: a built-in kind, a managed resource, a provider config, or one whose CRD has no conditions.",
	Remedy:     "derive the hint from what the kind does report; for a kind with no status, from its existence",
	YAMLRemedy: `wait for what the kind does report; for one with no conditions, set the annotation gotemplating.fn.crossplane.io/ready: "True", or readinessChecks: [{type: None}]`,
}
