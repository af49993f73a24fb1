package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/lint"
)

// assemble merges finished results into the report: one finding for each cause, in order.
func (c *checker) assemble(results []result) *lint.Report {
	report := &lint.Report{Version: 1, Root: c.run.Root, Findings: []lint.Finding{}, Modules: []lint.ModuleReport{}}
	var findings []lint.Finding
	for _, r := range results {
		report.Modules = append(report.Modules, r.summary)
		findings = append(findings, r.findings...)
	}
	report.Findings = append(report.Findings, oneForEachCause(findings)...)
	slices.SortStableFunc(report.Findings, func(a, b lint.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return report
}

// oneForEachCause keeps the first of the gravest findings of each cause.
func oneForEachCause(findings []lint.Finding) []lint.Finding {
	var kept []lint.Finding
	index := map[string]int{}
	for _, f := range findings {
		i, seen := index[key(f)]
		if !seen {
			index[key(f)] = len(kept)
			kept = append(kept, f)
		} else if !kept[i].Severity.AtLeast(f.Severity) {
			kept[i] = f
		}
	}
	return kept
}

// key is equal for findings with one cause.
func key(f lint.Finding) string {
	return fmt.Sprintf("%s\x00%s\x00%s", f.Rule, f.Place, cmp.Or(f.Cause, f.Message))
}
