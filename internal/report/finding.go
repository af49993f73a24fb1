package report

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/cuegate/cuegate/lint"
)

// Describe returns all that a finding says but its own place, as plain lines.
func Describe(f lint.Finding) string {
	lines := []string{Plain(headline(f))}
	if _, details, found := strings.Cut(f.Message, "\n"); found {
		lines = append(lines, PlainLines(details, ""))
	}
	for _, related := range f.Related {
		lines = append(lines, Plain(relatedText(related)))
	}
	if f.Spec != "" {
		lines = append(lines, "spec: "+PlainLines(f.Spec, ""))
	}
	if f.Remedy != "" {
		lines = append(lines, "fix: "+PlainLines(f.Remedy, ""))
	}
	return strings.Join(lines, "\n")
}

// Annotation is Describe with a link to the rule, in at most maxBytes.
func Annotation(f lint.Finding, version string, maxBytes int) string {
	link := "\nrule: " + Plain(RuleURL(f.Rule, version))
	return Clip(Describe(f), maxBytes-len(link)) + link
}

// headline is the first line of a finding's message.
func headline(f lint.Finding) string {
	first, _, _ := strings.Cut(f.Message, "\n")
	if f.Existing {
		return first + " (already in the base)"
	}
	return first
}

func relatedText(related lint.Related) string {
	if related.IsZero() {
		return related.Message
	}
	return fmt.Sprintf("%s: %s", related.Place, related.Message)
}

// Region returns a finding's place as GitHub and SARIF want it: all four numbers set and in
// order, and columns in UTF-16 units where the excerpt shows how to convert them from bytes.
func Region(f lint.Finding) lint.Place {
	p := f.Place
	p.Line, p.Column = max(p.Line, 1), max(p.Column, 1)
	p.EndLine, p.EndColumn = max(p.EndLine, p.Line), max(p.EndColumn, 1)
	units := func(column int) int {
		before := f.Excerpt[:runeStart(f.Excerpt, column-1)]
		return column - len(before) + len(utf16.Encode([]rune(before)))
	}
	p.Column = units(p.Column)
	if p.EndLine == p.Line {
		p.EndColumn = max(units(p.EndColumn), p.Column+1)
	}
	return p
}
