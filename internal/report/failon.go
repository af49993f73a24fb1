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

// OnlyNew reports whether a finding that the base has too passes.
func (on FailOn) OnlyNew() bool { return strings.HasPrefix(string(on), "new-") }

func (on FailOn) fails(f lint.Finding) bool {
	if on == Never || on.OnlyNew() && f.Existing {
		return false
	}
	mildest := strings.TrimPrefix(string(cmp.Or(on, OnError)), "new-")
	return f.Severity.AtLeast(lint.Severity(mildest))
}
