package check

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/ignore"
	"github.com/cuegate/cuegate/lint"
)

// A change is not trusted to set the rules that it is checked by. Where it alters a module's
// settings, CRDs, policies or ignore comments, the module is checked a second time under the base's,
// and the stricter result decides. So nothing has to tell whether a CRD or a policy became looser.

const ruleLoosened = "change/loosened"

// checkUnderBase adds what the base's settings find, and what the change loosens, to a settled result.
func (c *checker) checkUnderBase(head *stages) {
	if c.base == nil {
		return
	}
	m := head.module
	settings := c.base.Settings(m)
	if settings == nil {
		return
	}
	r := head.result
	if settings.Err != nil {
		r.findings = append(r.findings, lint.Finding{
			Rule: "change/unreviewed", Severity: lint.Notice, Place: m.Top, Module: m.Name, Remedy: "review the settings by hand",
			Message: fmt.Sprintf("the base's configuration cannot be read, so only the new one applies: %v", settings.Err),
		})
	}
	added := c.addedComments(head)
	if !settings.Differ && !settings.Excluded && len(added) == 0 {
		return
	}
	if settings.Excluded {
		r.findings = nil
	}

	earlier := m.Under(settings.Settings)
	strict := newStages(earlier, c.Set, c.review(earlier), &result{})
	strict.distrusted = c.base.AddedComments
	strict.run()
	if changes := strict.changes(); changes != nil && changes.Bump == "major" && r.summary.Changes != nil {
		r.summary.Changes.Bump = changes.Bump
		r.summary.Changes.Destructive = r.summary.Changes.Destructive || changes.Destructive
	}
	r.errs = append(r.errs, strict.result.errs...)
	for _, f := range c.settle(strict) {
		c.addHidden(r, f)
	}
	if !c.run.Options.ChangesOnly {
		r.findings = append(r.findings, c.loosenings(head, strict, settings.Excluded, added)...)
	}
}

// addedComments returns the module's ignore comments that the change adds.
func (c *checker) addedComments(head *stages) ignore.Comments {
	files := head.module.WrittenFiles()
	for _, f := range head.unsettled {
		if head.covering(f) != nil && !slices.Contains(files, f.File) {
			files = append(files, f.File) // a package that several APIs share
		}
	}
	var added ignore.Comments
	for _, file := range files {
		added = append(added, c.base.AddedComments(file, head.commentsIn(file))...)
	}
	return slices.DeleteFunc(added, func(comment *ignore.Comment) bool { return comment.Reason == "" })
}

// addHidden adds a finding under the base's settings to the head's result, if that lacks it or has it milder.
func (c *checker) addHidden(r *result, f lint.Finding) {
	// A fault in the base's own settings is one that the change may have come to fix.
	_, inBase := c.base.InHead(f.Place)
	if inBase || f.Severity == lint.Notice || f.Rule == ruleIgnore {
		return
	}
	same := func(other lint.Finding) bool { return other.Rule == f.Rule && source.SameLine(other.Place, f.Place) }
	if slices.ContainsFunc(r.findings, func(other lint.Finding) bool { return same(other) && other.Severity.AtLeast(f.Severity) }) {
		return
	}
	for i, related := range f.Related {
		if at, inBase := c.base.InHead(related.Place); inBase {
			f.Related[i] = lint.Related{Place: at, Message: related.Message + ", in the base"}
		}
	}
	if accepted := c.base.Accepted(); accepted != "" {
		if !slices.ContainsFunc(r.findings, same) {
			r.findings = append(r.findings, acknowledged(f, accepted))
		}
		return
	}
	if f.Remedy != "" {
		f.Remedy += "; "
	}
	f.Remedy += "this change's own settings, CRDs or ignore comments silence this, but they take effect only with the breaking-change label or --accept-breaking"
	r.findings = append(slices.DeleteFunc(r.findings, same), f)
}
