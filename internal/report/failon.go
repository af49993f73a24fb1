package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/lint"
)

// FailOn is the mildest severity that fails a check. With the prefix "new-", a finding that the base has too fails none.
type FailOn string

const (
	// OnError is the default.
	OnError FailOn = "error"
	// Never lets every finding pass.
	Never FailOn = "never"
)

// FailOnChoices lists the values of a FailOn.
var FailOnChoices = []string{string(OnError), "warning", "notice", "new-error", "new-warning", string(Never)}

// Failed reports whether any finding fails the check.
func Failed(r *lint.Report, failOn FailOn) bool {
	return slices.ContainsFunc(r.Findings, failOn.fails)
}

func (on FailOn) fails(f lint.Finding) bool {
	mildest, onlyNew := strings.CutPrefix(string(cmp.Or(on, OnError)), "new-")
	if on == Never || onlyNew && f.Existing {
		return false
	}
	return f.Severity.AtLeast(lint.Severity(mildest))
}
