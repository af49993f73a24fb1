// Package report prints a lint.Report in each of cuegate's formats. Printers read no files,
// and two runs on one report print the same bytes.
package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/lint"
)

// Formats lists the formats that Write takes. The first is the default.
var Formats = []string{"text", "json", "github", "sarif", "junit", "markdown"}

// Options holds what some formats need beyond the report. The zero value works for all.
type Options struct {
	// Color turns on terminal colours in text.
	Color bool
	// FailOn says which findings fail the check. It defaults to errors.
	FailOn FailOn
	// Incomplete says that some check could not be made, so no format may call the report a pass.
	Incomplete bool
	// Version is cuegate's version, for SARIF and for links to the rules.
	Version string
	// Rules describes the rules, for SARIF.
	Rules []Rule
	// Title heads the Markdown. It defaults to "cuegate".
	Title string
	// Notes are remarks on the run that Markdown shows under the verdict.
	Notes []string
	// BlobURL makes places links in Markdown: a file's address is BlobURL, a slash and its path.
	BlobURL string
	// Unfolded shows every finding in full, where many of one rule would be one entry.
	Unfolded bool
	// MaxBytes bounds the Markdown. It defaults to MaxSummaryBytes.
	MaxBytes int
}

// Rule describes one rule.
type Rule struct {
	ID      string
	Summary string
	Doc     string
}

// Write prints the report in one of Formats.
func Write(w io.Writer, format string, r *lint.Report, opts Options) error {
	switch format {
	case "text":
		return writeText(w, r, opts)
	case "json":
		return writeJSON(w, jsonReport{Report: withLists(r), Incomplete: opts.Incomplete})
	case "github":
		return writeGitHub(w, r, opts)
	case "sarif":
		return writeJSON(w, sarif(r, opts))
	case "junit":
		return writeJUnit(w, r, opts)
	case "markdown":
		_, err := io.WriteString(w, Markdown(r, opts))
		return err
	}
	return fmt.Errorf("unknown format %q: use one of %s", format, strings.Join(Formats, ", "))
}

var severities = []lint.Severity{lint.Error, lint.Warning, lint.Notice}

// GravestFirst returns the findings by severity, new ones before those of the base, and otherwise in their own order.
func GravestFirst(findings []lint.Finding) []lint.Finding {
	rank := func(f lint.Finding) int {
		rank := 2 * slices.Index(severities, f.Severity)
		if f.Existing {
			rank++
		}
		return rank
	}
	return slices.SortedStableFunc(slices.Values(findings), func(a, b lint.Finding) int { return rank(a) - rank(b) })
}

// Counts says how many findings of each severity there are, as "2 errors, 1 notice", or as
// "1 new warning; 2 errors already in the base".
func Counts(r *lint.Report) string {
	var fresh, existing lint.Report
	for _, f := range r.Findings {
		if f.Existing {
			existing.Findings = append(existing.Findings, f)
		} else {
			fresh.Findings = append(fresh.Findings, f)
		}
	}
	if len(existing.Findings) == 0 {
		return countBySeverity(r, "")
	}
	return countBySeverity(&fresh, "new ") + "; " + countBySeverity(&existing, "") + " already in the base"
}

func countBySeverity(r *lint.Report, adjective string) string {
	var parts []string
	for _, severity := range severities {
		if n := r.Count(severity); n > 0 {
			parts = append(parts, count(n, adjective+string(severity)))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no "+adjective+"findings")
}

// checked says how much was looked at, so that a pass over nothing is seen for what it is.
func checked(r *lint.Report) string {
	var fixtures, objects, unchecked, inputs int
	for _, m := range r.Modules {
		fixtures += m.Fixtures
		objects += m.Objects
		unchecked += m.Unchecked
		inputs += m.Inputs
	}
	text := fmt.Sprintf("%s, %s, %s, %s", countModules(r), count(fixtures, "fixture"),
		count(objects, "object"), count(inputs, "generated input"))
	if unchecked > 0 {
		text += fmt.Sprintf("; %s not checked", count(unchecked, "object"))
	}
	return text
}

// countModules says "API" where there is an ordinary Composition, which its author does not call a module.
func countModules(r *lint.Report) string {
	for _, m := range r.Modules {
		if m.IsComposition {
			return count(len(r.Modules), "API")
		}
	}
	return count(len(r.Modules), "module")
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func writeJSON(w io.Writer, v any) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}

type jsonReport struct {
	lint.Report
	Incomplete bool `json:"incomplete,omitempty"`
}

// withLists returns a copy of r whose empty lists print as [], never as null.
func withLists(r *lint.Report) lint.Report {
	out := lint.Report{Version: cmp.Or(r.Version, 1), Findings: list(r.Findings), Modules: list(r.Modules)}
	for i, f := range out.Findings {
		out.Findings[i].Related = list(f.Related)
	}
	for i, m := range out.Modules {
		if c := m.Coverage; c != nil {
			out.Modules[i].Coverage = &lint.Coverage{Resources: list(c.Resources), Fields: list(c.Fields), EnumValues: list(c.EnumValues)}
		}
		if m.Changes != nil {
			changes := *m.Changes
			changes.API, changes.Objects = list(changes.API), list(changes.Objects)
			out.Modules[i].Changes = &changes
		}
	}
	return out
}

func list[T any](items []T) []T { return append([]T{}, items...) }
