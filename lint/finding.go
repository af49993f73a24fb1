package lint

import (
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Severity says how much a finding matters. Only errors fail a check by default.
type Severity string

// The severities, gravest first.
const (
	// Error: there is an input that breaks the contract or a fixture, is refused, or loses data.
	Error Severity = "error"
	// Warning: the cluster accepts it, and it is very likely not what the author meant.
	Warning Severity = "warning"
	// Notice: something was not checked, or the cluster needs preparing.
	Notice Severity = "notice"
)

// AtLeast reports whether s is as grave as other, or graver.
func (s Severity) AtLeast(other Severity) bool {
	return s == other || s == Error || (s == Warning && other == Notice)
}

// Place is a range in a file, with the fields File, Line, Column, EndLine and EndColumn. The numbers
// start at 1. Columns count bytes, and EndColumn is one past the end.
type Place = source.Place

// Finding is one thing that a rule has to say about one place. In a Report, files are
// relative to the report's root and use forward slashes, and all four numbers are set.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Remedy   string   `json:"remedy"`
	Place
	Module   string    `json:"module,omitempty"`
	Fixture  string    `json:"fixture,omitempty"`
	Resource string    `json:"resource,omitempty"`
	Path     string    `json:"path,omitempty"`
	Related  []Related `json:"related"`
	// Fix is a mechanical repair, where there is only one.
	Fix *Fix `json:"fix,omitempty"`
	// Spec is the smallest generated spec that shows the fault, as JSON.
	Spec string `json:"spec,omitempty"`
	// Existing is set on an error or a warning that the base revision has too.
	Existing bool `json:"existing,omitempty"`
	// Introduced is set where the finding also stands for one of change review's, so it is never Existing.
	Introduced bool `json:"-"`
	// Excerpt is the source line, or "" where it may hold a secret. Printers read no files.
	Excerpt string `json:"-"`
	// Cause merges findings of one rule and place whose messages differ only by input.
	// It defaults to Message.
	Cause string `json:"-"`
	// Problem is the failure of a render that the finding words, while rules run. It is nil in a Report.
	Problem *renderer.Problem `json:"-"`
	// Constraint is what would keep an input's text from causing the finding, while rules run.
	// It names no field; Exclude stands for the text that clashes. It is zero in a Report.
	Constraint renderer.Remedy `json:"-"`
	// Absent names the missing input, such as spec.region, that a template printed as a placeholder or a null.
	// Findings that share one are merged. It is empty in a Report.
	Absent string `json:"-"`
	// Sensitive says that the finding's line holds a secret value.
	Sensitive bool `json:"-"`
}

// Related is another place that explains a finding.
type Related struct {
	Place
	Message string `json:"message"`
}

// Fix replaces whole lines, Line to EndLine, of the finding's file with Text, which ends
// with a line break unless it is empty.
type Fix struct {
	Line    int    `json:"line"`
	EndLine int    `json:"endLine"`
	Text    string `json:"text"`
}
