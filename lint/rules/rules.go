// Package rules holds cuegate's rules, one to a file.
package rules

import (
	"slices"

	"github.com/cuegate/cuegate/lint"
)

// All returns every rule, in the order in which they run.
func All() []*lint.Rule {
	return slices.Concat(
		// The search comes early, so that the rules on the whole module see what it rendered.
		moduleRules, xrdRules, fixtureRules, searchRules, contractRules, objectRules, libraryRules,
		workloadRules, policyRules, componentRules, bundleRules, changeRules, liveRules,
	)
}
