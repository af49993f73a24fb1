// Package lint holds what a check is asked and what it answers: [Options], and a [Report] of
// findings. Package rules makes the check.
package lint

// Rule describes one check.
type Rule struct {
	// ID is family/name. It never changes.
	ID string `json:"id"`
	// Severity is that of the rule's findings, unless a finding or the configuration sets another.
	Severity Severity `json:"severity"`
	// Summary is one line.
	Summary string `json:"summary"`
	// Doc says why the rule holds.
	Doc string `json:"doc"`
	// Remedy is the default of the rule's findings.
	Remedy string `json:"remedy"`
}
