package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/review"
)

// markExisting marks the findings that the base revision has too. A module that the change does not
// touch has the same ones there. One that it does touch is checked in the base as well, if it has any.
// Where the base cannot be checked, they count as new.
func (d *driver) markExisting(base *review.Base, targets []discover.Target, outcomes []outcome) {
	if base == nil || d.setting.Options.Base == "" || d.setting.Options.ChangesOnly {
		return
	}
	if !slices.ContainsFunc(outcomes, mayHaveExisting) {
		return
	}
	touched := base.Touched()
	var earlier []discover.Target
	var heads []outcome
	for i, target := range targets {
		o := outcomes[i]
		if !slices.Contains(touched, target) {
			markMatches(o.Findings, o.Findings)
			continue
		}
		if was, found := base.Earlier(target, o.Pairs); found && mayHaveExisting(o) {
			earlier = append(earlier, was)
			heads = append(heads, o)
		}
	}
	if len(earlier) == 0 || base.Complete(inputsOf(heads), earlier) != nil {
		return
	}
	for i, was := range d.inBase().checkAll(earlier) {
		markMatches(heads[i].Findings, was.Findings)
	}
}

// inBase returns a driver that checks the copy of the base as it stands, and writes nothing.
func (d *driver) inBase() *driver {
	options := d.setting.Options
	options.Base = ""
	options.XRDGolden = ""
	options.Changed, options.Touched, options.Live = false, false, false
	options.Seed, options.Update, options.Add = false, false, false
	options.Progress = nil

	earlier := *d
	earlier.setting = &setting{Root: d.setting.Base.Root, Options: options}
	earlier.cache = nil // the copy's folder is another in each run
	earlier.makeIndex(treeOf(earlier.setting.Root, true))
	return &earlier
}

func mayHaveExisting(o outcome) bool { return slices.ContainsFunc(o.Findings, mayBeExisting) }

// mayBeExisting leaves out notices, and what is said of the change itself.
func mayBeExisting(f lint.Finding) bool {
	return f.Severity != lint.Notice && !f.Introduced && !strings.HasPrefix(f.Rule, changeFamily)
}

// markMatches marks each finding that has a twin among the earlier ones. A twin serves once, so one
// more finding of the same kind is new.
func markMatches(findings, earlier []lint.Finding) {
	earlier = slices.Clone(earlier)
	for _, same := range []func(a, b lint.Finding) bool{sameMessage, sameLine} {
		for i, f := range findings {
			if f.Existing || !mayBeExisting(f) {
				continue
			}
			twin := slices.IndexFunc(earlier, func(was lint.Finding) bool {
				// Files are not compared: both findings are one API's, which may have been moved or split.
				return was.Rule == f.Rule && was.Severity.AtLeast(f.Severity) && same(was, f)
			})
			if twin >= 0 {
				findings[i].Existing = true
				earlier = slices.Delete(earlier, twin, twin+1)
			}
		}
	}
}

func sameMessage(a, b lint.Finding) bool { return a.Message == b.Message }

// sameLine holds where only the wording differs, as when another fixture now shows the fault first, or
// an item has moved in its list. A fault that needed a generated input, and now needs none, is another.
func sameLine(a, b lint.Finding) bool {
	text := strings.TrimSpace(a.Excerpt)
	if text == "" || text != strings.TrimSpace(b.Excerpt) || (a.Spec == "") != (b.Spec == "") {
		return false
	}
	return a.Resource == b.Resource && listIndex.ReplaceAllString(a.Path, "") == listIndex.ReplaceAllString(b.Path, "")
}

var listIndex = regexp.MustCompile(`\[\d+\]`)
