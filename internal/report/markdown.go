package report

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/lint"
)

// MaxSummaryBytes is the size above which GitHub drops a step's summary whole.
const MaxSummaryBytes = 1 << 20

// maxBlockBytes bounds one code block.
const maxBlockBytes = 4000

var severityMarks = map[lint.Severity]string{lint.Error: "❌", lint.Warning: "⚠️", lint.Notice: "ℹ️"}

// Markdown returns the report as GitHub Markdown of at most opts.MaxBytes. Lists are shortened
// to fit, and say by how much.
func Markdown(r *lint.Report, opts Options) string {
	verdict := "✅ %s passed: %s"
	if Failed(r, opts.FailOn) {
		verdict = "❌ %s failed: %s"
	} else if opts.Incomplete {
		verdict = "⚠️ %s could not check everything: %s"
	}
	head := fmt.Sprintf("## "+verdict+"\n\nChecked %s.\n", Prose(cmp.Or(opts.Title, "cuegate")), Counts(r), checked(r))
	for _, note := range opts.Notes {
		head += "\n> **Note:** " + Prose(note) + "\n"
	}
	sections := []section{riskSection(r), findingsSection(r, opts), apiSection(r), objectsSection(r), diffSection(r), coverageSection(r)}
	return head + fit(sections, cmp.Or(opts.MaxBytes, MaxSummaryBytes)-len(head))
}

// ReleaseNotes returns the API changes alone, as Markdown of at most maxBytes; "" if there are none.
func ReleaseNotes(r *lint.Report, maxBytes int) string {
	return apiSection(r).render(maxBytes)
}

// section is a list that may be cut short between items.
type section struct {
	open  string
	items []string
	close string
}

func folded(summary string) section {
	return section{open: "\n<details><summary>" + summary + "</summary>\n\n", close: "\n</details>\n"}
}

func (s section) size() int {
	n := len(s.open) + len(s.close)
	for _, item := range s.items {
		n += len(item)
	}
	return n
}

func (s section) render(limit int) string {
	if len(s.items) == 0 {
		return ""
	}
	if s.size() <= limit {
		return s.open + strings.Join(s.items, "") + s.close
	}
	more := func(n int) string { return fmt.Sprintf("- … and %d more, left out for size.\n", n) }
	room := limit - len(s.open) - len(s.close) - len(more(len(s.items)))
	if room < 0 {
		return ""
	}
	shown := 0
	for ; len(s.items[shown]) <= room; shown++ {
		room -= len(s.items[shown])
	}
	return s.open + strings.Join(s.items[:shown], "") + more(len(s.items)-shown) + s.close
}

// fit shares the limit among the sections: what a short one does not need goes to the longer ones.
func fit(sections []section, limit int) string {
	order := make([]int, len(sections))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return sections[a].size() - sections[b].size() })
	rendered := make([]string, len(sections))
	for done, i := range order {
		rendered[i] = sections[i].render(limit / (len(order) - done))
		limit -= len(rendered[i])
	}
	return strings.Join(rendered, "")
}

// riskSection comes first, since it is what a reviewer must not miss, accepted or not.
func riskSection(r *lint.Report) section {
	s := section{open: "\n### At risk in existing XRs\n\n"}
	for _, risk := range lint.Risks {
		for _, m := range Changed(r) {
			for _, objects := range atRisk(m.Changes, risk) {
				s.items = append(s.items, fmt.Sprintf("- **%s:** %s, in %s\n", riskTexts[risk], Prose(objectsText(objects)), code(moduleName(m))))
			}
		}
	}
	return s
}

func findingsSection(r *lint.Report, opts Options) section {
	s := section{open: "\n### Findings\n\n"}
	for _, e := range opts.fold(GravestFirst(r.Findings)) {
		f := e.Finding
		_, details, _ := strings.Cut(f.Message, "\n")
		item := fmt.Sprintf("- %s **%s** %s%s (%s)\n", severityMarks[f.Severity], f.Severity, placeLink(f.Place, opts), Prose(headline(f)), ruleLink(f.Rule, opts))
		if details != "" {
			item += nested(Fenced("text", PlainLines(Clip(details, maxBlockBytes), "")+"\n"))
		}
		for _, related := range f.Related {
			item += "  - See " + placeLink(related.Place, opts) + Prose(related.Message) + "\n"
		}
		if f.Spec != "" {
			item += "  - Spec: " + code(f.Spec) + "\n"
		}
		if f.Remedy != "" {
			item += "  - Fix: " + Prose(f.Remedy) + "\n"
		}
		s.items = append(s.items, item+othersList(e, opts))
	}
	return s
}

// othersList names an entry's other findings. It is short, since an item is shown whole or not at all.
func othersList(e entry, opts Options) string {
	if len(e.others) == 0 {
		return ""
	}
	list := fmt.Sprintf("  - **And %d more of this rule:**\n", len(e.others))
	for i, f := range e.others {
		if i == maxListed {
			return list + fmt.Sprintf("    - … and %d more\n", len(e.others)-i)
		}
		list += "    - " + placeLink(f.Place, opts) + Prose(headline(f)) + "\n"
	}
	return list
}

func ruleLink(rule string, opts Options) string {
	return fmt.Sprintf("[%s](%s)", code(rule), RuleURL(rule, opts.Version))
}

// placeLink returns a place and the colon that follows it, or "" for an unknown place.
func placeLink(p lint.Place, opts Options) string {
	if p.IsZero() {
		return ""
	}
	if opts.BlobURL == "" {
		return code(p.String()) + ": "
	}
	// PathEscape, unlike a URL's own escaping, leaves no bracket to end the link.
	path := strings.ReplaceAll(url.PathEscape(p.File), "%2F", "/")
	return fmt.Sprintf("[%s](%s/%s#L%d): ", code(p.String()), opts.BlobURL, path, max(p.Line, 1))
}

func apiSection(r *lint.Report) section {
	s := section{open: "\n### API changes\n\n"}
	for _, m := range Changed(r) {
		if len(m.Changes.API) == 0 && m.Changes.State == "changed" {
			continue
		}
		s.items = append(s.items, moduleItem(m, ": "+stateText(m.Changes)))
		for _, breaking := range []bool{true, false} {
			mark := "Compatible:"
			if breaking {
				mark = "**Breaking:**"
			}
			for _, change := range m.Changes.API {
				if change.Breaking == breaking {
					s.items = append(s.items, fmt.Sprintf("  - %s %s\n", mark, Prose(apiText(change))))
				}
			}
		}
	}
	return s
}

func moduleItem(m lint.ModuleReport, suffix string) string {
	return "- " + code(moduleName(m)) + suffix + "\n"
}

func objectsSection(r *lint.Report) section {
	s := section{open: "\n### Objects\n\n"}
	for _, m := range Changed(r) {
		if len(m.Changes.Objects) > 0 {
			s.items = append(s.items, moduleItem(m, ": "+stateText(m.Changes)))
		}
		grouped := groups(m.Changes.Objects)
		for _, action := range []string{"deleted", "changed", "created"} {
			for _, g := range grouped {
				if g.action == action {
					s.items = append(s.items, fmt.Sprintf("  - **%s** %s\n", action, Prose(objectsText(g.objects))))
				}
			}
		}
	}
	return s
}

func diffSection(r *lint.Report) section {
	s := folded("Changes to objects, by field")
	for _, m := range Changed(r) {
		for _, g := range groups(m.Changes.Objects) {
			if lines := diffLines(g.fields); len(lines) > 0 {
				diff := Fenced("diff", Clip(strings.Join(lines, "\n"), maxBlockBytes)+"\n")
				s.items = append(s.items, moduleItem(m, ": "+Prose(objectsText(g.objects)))+nested(diff))
			}
		}
	}
	return s
}

func coverageSection(r *lint.Report) section {
	s := folded("What no fixture exercises")
	for _, m := range r.Modules {
		if m.Coverage == nil {
			continue
		}
		gaps := ""
		for _, gap := range coverageGaps(m.Coverage) {
			gaps += fmt.Sprintf("  - %s: %s\n", gap.kind, code(strings.Join(gap.names, ", ")))
		}
		if gaps != "" {
			s.items = append(s.items, moduleItem(m, "")+gaps)
		}
	}
	return s
}
