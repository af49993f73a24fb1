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
	// CompositionRemedy, if set, replaces Remedy for an ordinary Composition.
	CompositionRemedy string   `json:"compositionRemedy,omitempty"`
	Example           *Example `json:"example,omitempty"`
}

// Example is a test of a rule: a small input, the finding that it gets, and the edit that fixes it.
type Example struct {
	// Intro says what the files do not show.
	Intro string        `json:"intro,omitempty"`
	Files []ExampleFile `json:"files,omitempty"`
	// Changes are the patches under review, for a rule on changes.
	Changes []ExampleFile `json:"changes,omitempty"`
	// Output is the finding, as Command prints it.
	Command string `json:"command"`
	Output  string `json:"output"`
	// Fixes are patches after which the finding is gone. There are none where the remedy is not an edit.
	Fixes []ExampleFile `json:"fixes,omitempty"`
}

// ExampleFile is the text of a file, or a patch to it in which each line starts with -, + or a space.
type ExampleFile struct {
	Name string `json:"name"`
	Text string `json:"text"`
}
