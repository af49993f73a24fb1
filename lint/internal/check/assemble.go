package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/lint"
)

// assemble makes the report: one finding for each cause, in order, relative to the root,
// and with no secret in it.
func (c *checker) assemble(results []result) *lint.Report {
	report := &lint.Report{Version: 1, Root: c.run.Root, Findings: []lint.Finding{}, Modules: []lint.ModuleReport{}}
	index := map[string]int{}
	for _, r := range results {
		r.summary.Dir = c.relative(r.summary.Dir)
		for i, path := range r.summary.Added {
			r.summary.Added[i] = c.relative(path)
		}
		c.scrubChanges(r.summary.Changes)
		for i := range r.summary.Results {
			r.summary.Results[i].Description = c.run.Secrets.Scrub(r.summary.Results[i].Description)
		}
		report.Modules = append(report.Modules, r.summary)
		for _, f := range r.findings {
			if i, seen := index[key(f)]; !seen {
				index[key(f)] = len(report.Findings)
				report.Findings = append(report.Findings, f)
			} else if !report.Findings[i].Severity.AtLeast(f.Severity) {
				report.Findings[i] = f
			}
		}
	}
	files := files{}
	for i := range report.Findings {
		c.finish(&report.Findings[i], files)
	}
	slices.SortStableFunc(report.Findings, func(a, b lint.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return report
}

// key is equal for findings with one cause.
func key(f lint.Finding) string {
	return fmt.Sprintf("%s\x00%s\x00%s", f.Rule, f.Place, cmp.Or(f.Cause, f.Message))
}

func (c *checker) finish(f *lint.Finding, files files) {
	f.Problem = nil
	scrub := c.run.Secrets.Scrub
	f.Message, f.Remedy, f.Spec = c.clean(f.Message), c.clean(f.Remedy), scrub(f.Spec)
	text := files.read(f.File)
	hidden := func(line int) bool {
		return line >= 1 && line <= len(text.lines) && (text.secret[line-1] || scrub(text.lines[line-1]) != text.lines[line-1])
	}
	f.Place = text.complete(f.Place)
	if !f.Sensitive && !hidden(f.Line) && f.Line <= len(text.lines) {
		f.Excerpt = text.lines[f.Line-1]
	}
	if fix := f.Fix; fix != nil && !c.run.Options.Fixing {
		for line := fix.Line; line <= fix.EndLine; line++ {
			if f.Sensitive || hidden(line) {
				f.Fix = nil
			}
		}
	}
	own := f.Place
	f.File = c.relative(f.File)
	related := []lint.Related{}
	for _, other := range f.Related {
		if other.IsZero() || other.File == own.File && other.Line == own.Line {
			continue
		}
		other.Place = files.read(other.File).complete(other.Place)
		other.File, other.Message = c.relative(other.File), c.clean(other.Message)
		related = append(related, other)
	}
	f.Related = related
}

// clean makes text the same on every machine, and fit to print.
func (c *checker) clean(text string) string {
	if root := c.run.Root; root != filepath.Dir(root) {
		text = strings.ReplaceAll(text, root+string(filepath.Separator), "")
	}
	return c.run.Secrets.Scrub(text)
}

func (c *checker) scrubChanges(changes *lint.Changes) {
	if changes == nil {
		return
	}
	for _, object := range changes.Objects {
		for i, field := range object.Fields {
			object.Fields[i].Old, object.Fields[i].New = c.clean(field.Old), c.clean(field.New)
		}
	}
	for i, change := range changes.API {
		changes.API[i].Description = c.clean(change.Description)
	}
}

func (c *checker) relative(path string) string {
	if rel, err := filepath.Rel(c.run.Root, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}
