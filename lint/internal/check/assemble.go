package check

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/lint"
)

// assemble merges the outcomes into the report: one finding for each cause, in order.
func (d *driver) assemble(outcomes []outcome, leftOut []discover.Omission) (*lint.Report, error) {
	report := &lint.Report{Version: 1, Root: d.setting.Root, Findings: []lint.Finding{}, Modules: []lint.ModuleReport{}}
	findings := d.omissionFindings(leftOut)
	var errs []error
	for _, o := range outcomes {
		report.Modules = append(report.Modules, o.Modules...)
		findings = append(findings, o.Findings...)
		// Many rules and modules may meet one registry or cluster that is out of reach.
		for _, err := range o.Errors {
			if !slices.ContainsFunc(errs, func(told error) bool { return told.Error() == err.Text }) {
				errs = append(errs, err)
			}
		}
	}
	report.Inputs = inputsOf(outcomes)
	report.Findings = append(report.Findings, oneForEachCause(findings)...)
	slices.SortStableFunc(report.Findings, func(a, b lint.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	restoreEmptyLists(report)
	return report, errors.Join(errs...)
}

const ruleLeftOut = "module/left-out"

func (d *driver) omissionFindings(leftOut []discover.Omission) []lint.Finding {
	var findings []lint.Finding
	for _, omission := range leftOut {
		f := lint.Finding{
			Rule: ruleLeftOut, Severity: lint.Notice, Remedy: omission.Remedy,
			Message: "this looks like an API, but it is not checked: " + omission.Reason,
			Place:   lint.Place{File: relative(d.setting.Root, omission.Place.File), Line: 1, Column: 1, EndLine: 1, EndColumn: 2},
		}
		if settings, err := config.Find(filepath.Dir(omission.Place.File)); err == nil {
			f.Severity = cmp.Or(lint.Severity(settings.Severity(ruleLeftOut, omission.Place.File)), f.Severity)
		}
		if f.Severity != config.Off {
			findings = append(findings, f)
		}
	}
	return findings
}

// inputsOf joins the records of all jobs. The result is volatile if some job has none.
func inputsOf(outcomes []outcome) source.Record {
	var all source.Record
	seen := map[source.Answer]bool{}
	for _, o := range outcomes {
		all.Volatile = all.Volatile || len(o.Record.Answers) == 0
		for _, answer := range o.Record.Answers {
			if !seen[answer] {
				seen[answer] = true
				all.Answers = append(all.Answers, answer)
			}
		}
	}
	return all
}

// restoreEmptyLists makes the JSON show [] for a list that is empty, which a worker's reply does not tell from none.
func restoreEmptyLists(report *lint.Report) {
	for i := range report.Findings {
		restore(&report.Findings[i].Related)
	}
	for _, module := range report.Modules {
		if c := module.Coverage; c != nil {
			restore(&c.Resources)
			restore(&c.Fields)
			restore(&c.EnumValues)
		}
		if c := module.Changes; c != nil {
			restore(&c.API)
			restore(&c.Objects)
		}
	}
}

func restore[T any](list *[]T) {
	if *list == nil {
		*list = []T{}
	}
}

// oneForEachCause keeps the first of the gravest findings of each cause.
func oneForEachCause(findings []lint.Finding) []lint.Finding {
	var kept []lint.Finding
	index := map[string]int{}
	for _, f := range findings {
		i, seen := index[causeOf(f)]
		if !seen {
			index[causeOf(f)] = len(kept)
			kept = append(kept, f)
			continue
		}
		// A shared line's fault is new if it is new for any module.
		existing := kept[i].Existing && f.Existing
		if !kept[i].Severity.AtLeast(f.Severity) {
			kept[i] = f
		}
		kept[i].Existing = existing
	}
	return kept
}

// causeOf is equal for findings with one cause.
func causeOf(f lint.Finding) string {
	return fmt.Sprintf("%s\x00%s\x00%s", f.Rule, f.Place, cmp.Or(f.Cause, f.Message))
}
