package check

import (
	"path"
	"slices"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
)

// Rule is a lint.Rule with the code that checks it.
type Rule struct {
	// ID is family/name. It never changes.
	ID string
	// Severity is that of the rule's findings, unless a finding or the configuration sets another.
	Severity lint.Severity
	// Summary is one line. Doc says why the rule holds. Remedy is the findings' default: what to write, or empty.
	Summary, Doc, Remedy string
	// YAMLRemedy, if set, is the default for an ordinary Composition.
	YAMLRemedy string

	// FollowsFrom names the rules whose findings can be the cause of this one's, by ID, as family/*,
	// or as EveryRule. They run first, and Pass.Causes returns what they found.
	FollowsFrom []string
	// Hooks is when the rule runs. A rule that the driver or the search reports under has none.
	Hooks Hooks
}

// EveryRule, in FollowsFrom, stands for all rules that do not themselves name it.
const EveryRule = "*/*"

// Hooks are the functions of a rule. They run in the order of the fields. A hook behind a failed
// stage does not run. An error means that the check could not be made, not that it failed.
type Hooks struct {
	// Enabled, if set, says whether the rule applies to a module in this run.
	Enabled func(*Pass) bool
	// Testing puts the rule into `cuegate test` too.
	Testing bool
	// Relational marks a rule that looks for one object among the others. It is silent on a render
	// of which a part is not known offline.
	Relational bool
	// Acknowledgeable findings are still shown, as notices, where an ignore comment covers them.
	Acknowledgeable bool
	// Destructive errors are about data or a cloud resource, so a new major version does not acknowledge them.
	Destructive bool

	// Files runs for every API, even one that does not load.
	Files func(*Pass) error
	// API runs where there is an XRD.
	API func(*Pass) error
	// Failure, Render and Object run for each render that fails, each that succeeds, and each of
	// its objects, whether a fixture or the search gave the input. They run concurrently.
	Failure func(*Pass, *simulate.Render)
	Render  func(*Pass, *simulate.Render)
	Object  func(*Pass, *simulate.Object)
	// Module runs last, after the search, for an API that has a renderer.
	Module func(*Pass) error
}

// followsFrom reports whether the rule declares that it follows from another.
func (r *Rule) followsFrom(other *Rule) bool {
	if other == r || slices.Contains(other.FollowsFrom, EveryRule) {
		return false
	}
	return slices.ContainsFunc(r.FollowsFrom, func(pattern string) bool {
		matches, _ := path.Match(pattern, other.ID)
		return matches
	})
}
