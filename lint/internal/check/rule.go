package check

import (
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
)

// Rule is a lint.Rule with the code that checks it.
type Rule struct {
	// ID is family/name. It never changes.
	ID string
	// Severity is that of the rule's findings, unless a finding or the configuration sets another.
	Severity lint.Severity
	// Summary is one line. Doc says why the rule holds. Remedy is the findings' default.
	Summary, Doc, Remedy string

	// Hooks is when the rule runs.
	Hooks Hooks
}

// Hooks are the functions of a rule, of which it has at least one. A hook behind a failed
// stage does not run. An error means that the check could not be made, not that it failed.
type Hooks struct {
	// Enabled, if set, says whether the rule applies to a module in this run.
	Enabled func(*simulate.Module) bool
	// Testing puts the rule into `cuegate test` too.
	Testing bool
	// Acknowledgeable findings are still shown, as notices, where an ignore comment covers them.
	Acknowledgeable bool

	// Files runs for every module and bundle, even one that does not load.
	Files func(*Pass) error
	// API runs where there is an XRD, be it a module's or a bundle's.
	API func(*Pass) error
	// Failure, Render and Object run for each render that fails, each that succeeds, and each of
	// its objects, whether a fixture or the search gave the input. They run concurrently.
	Failure func(*Pass, *simulate.Render)
	Render  func(*Pass, *simulate.Render)
	Object  func(*Pass, *simulate.Object)
	// Module runs last, for a CUE module that loads.
	Module func(*Pass) error
}
