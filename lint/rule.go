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
	// Remedy is the default of the rule's findings. It is empty where their messages say all that there is to say.
	Remedy string `json:"remedy"`
	// Example is nil for a rule that only a cluster, a registry or a limit can show.
	Example *Example `json:"example,omitempty"`
}

// Example is part of one of a rule's tests, and what `cuegate check` prints for it.
type Example struct {
	File string `json:"file"`
	// Input is some lines of the file. A line "…" stands for those between them.
	Input string `json:"input"`
	// Before is the lines that the base revision had instead, for a rule on changes.
	Before string `json:"before,omitempty"`
	// Output is the finding, with its fix.
	Output string `json:"output"`
}
