// Package lifecycle holds the rules on what follows the first apply. The stories of
// lint/internal/lifecycle report under them, so they have no hooks that judge.
package lifecycle

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	stories "github.com/cuegate/cuegate/lint/internal/lifecycle"
)

// played puts a rule into the runs that search, since stories are made of generated inputs too.
var played = check.Hooks{Enabled: func(p *check.Pass) bool { return p.Search() != lint.SearchNone }}

// Rules lists the family.
var Rules = []*check.Rule{
	{
		ID: stories.RuleEditRefused, Severity: lint.Warning, Hooks: played,
		Summary: "The XRD allows an edit that the API server rejects in a composed object",
		Doc: "The XR is updated, but its object is not: Crossplane never replaces one. It reports Synced=False while Ready may stay True, " +
			"and no later edit of that object goes through either.",
		Remedy: "mark the field immutable",
	},
	{
		ID: stories.RulePositional, Severity: lint.Warning, Hooks: played,
		Summary: "Resource keys depend on positions in a list",
		Doc: "Crossplane identifies a composed resource by its key, which is its resource name in a Composition. When an item is removed, the later ones move up: the last key goes, so the last item's object " +
			"is deleted, and the removed item's object is kept with the settings of the next.",
		Remedy: "make the key from the item's name, not from its index",
	},
	{
		ID: stories.RuleEditDeletes, Severity: lint.Warning, Hooks: played,
		Summary: "An edit deletes an object that holds data, as a side effect",
		Doc:     "The field is part of the object's key, or of its condition. Switching a feature off, and removing or renaming an item, are not reported.",
		Remedy:  "keep the field out of the key, or mark it immutable",
	},
	{
		ID: stories.RuleStaleKey, Severity: lint.Warning, Hooks: played,
		Summary: "An edit takes a key out of stringData, and it stays in the live Secret",
		Doc:     "The API server moves stringData into data, where the keys belong to no field manager, so a later apply does not remove them.",
		Remedy:  "write the values under data, in base64",
	},
	{
		ID: stories.RuleIdentity, Severity: lint.Notice, Hooks: played,
		Summary: "Editable fields decide which external resource a managed resource is, or cannot be updated in place",
		Doc:     "After such an edit the provider leaves the old resource behind, or cannot sync. This is so common that an API gets one notice.",
		Remedy:  "mark the fields immutable",
	},
	{
		ID: stories.RuleSharedObject, Severity: lint.Warning, Hooks: played,
		Summary: "Two XRs render one object",
		Doc: "A second XR is rendered, in the same namespace and in another. A name that comes from the spec is the user's to choose, and is not reported. " +
			"An API that makes no use of the XR's name is assumed to exist once, and gets one notice.",
		Remedy: "put the XR's name into the name, and its namespace too where the object is outside it",
	},
	{
		ID: stories.RuleSharedSelector, Severity: lint.Warning, Hooks: played,
		Summary: "A selector matches the pods of another XR",
		Doc:     "The selector of a Service or a disruption budget matches the XR's own pods, and those of a second XR as well. managed/shared-selector says the same of a managed resource's reference.",
		Remedy:  "add a label with the XR's name to the selector and to the pods",
	},
	{
		ID: stories.RuleCycle, Severity: lint.Warning, Hooks: played,
		Summary: "An object is created and deleted, over and over",
		Doc:     "Crossplane deletes whatever a reconcile leaves out. An object that is rendered only while it is missing, or unfinished, never stays.",
		Remedy:  "keep rendering it once it exists",
	},
	{
		ID: stories.RuleRestless, Severity: lint.Warning, Hooks: played,
		Summary: "An object changes in every reconcile",
		Doc:     "It is made from something that its own update changes, such as its resource version or generation. Crossplane reconciles without pause until its circuit breaker opens.",
		Remedy:  "do not derive an object from its own version, or from its own earlier value",
	},
	{
		ID: stories.RuleClaimWait, Severity: lint.Warning, Hooks: played,
		Summary: "A workload waits for its PersistentVolumeClaim, which waits for the workload",
		Doc:     "The default storage classes of the large clouds bind a claim only once a pod that mounts it is scheduled.",
		Remedy:  "render the workload together with the claim; its pod waits for the volume by itself",
	},
	{
		ID: stories.RuleMutualWait, Severity: lint.Warning, Hooks: played,
		Summary: "Resources wait for each other, so none of them is ever created",
		Doc:     "Each is rendered only once another of them exists or is ready. A fixture that observes one of them hides this, since a new XR starts with nothing.",
		Remedy:  "render one of them without waiting, and add what it takes from the other once that is observed",
	},
	{
		ID: stories.RuleCopiedBack, Severity: lint.Warning, Hooks: played,
		Summary: "A live object is copied back with its managedFields",
		Doc:     "Every observed or required object has metadata.managedFields, though fixtures seldom do. Server-side apply rejects an object that sets it.",
		Remedy:  "copy only the fields that you need, such as metadata.labels and spec",
	},
	{
		ID: stories.RuleIncomplete, Severity: lint.Notice, Hooks: played,
		Summary: "Not every edit of the XR was simulated",
		Doc:     "A fixed number of renders is spent on edits, so that a check stays quick.",
		Remedy:  "run with --search deep",
	},
}
