package report

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/lint"
)

var pieces = []string{
	"\n", "\r", " ", "\t", "\u00a0", "\u2028", "\u202e", "\x1b[2J", "\xff", "::", ":", "::error::", "##[", "#", "[", "](", ")", "(", `"`,
	"`", "```", `\`, "@someone", "#12", "GH-12", "<b>", "</details>", "<!--", "*", "_", "|", "&amp;", "www.example.com", "a", ":smile:",
}

func TestUsersTextStaysText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var text strings.Builder
		for range 1 + random.IntN(6) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkInert(t, text.String())
	}
}

func FuzzUsersTextStaysText(f *testing.F) {
	f.Add(strings.Join(pieces, ""))
	f.Fuzz(checkInert)
}

var markup = regexp.MustCompile("[@<>\\[\\]*_|&`\\\\~$#!]|www\\.e|GH-1|:smile:")

func checkInert(t *testing.T, text string) {
	place := at(text, 1, 2, 4)
	r := &lint.Report{Findings: []lint.Finding{{
		Rule: "a/b", Severity: lint.Notice, Message: text, Remedy: text, Place: place, Spec: text, Excerpt: text,
		Related: []lint.Related{{Place: place, Message: text}, {Message: text}},
	}}}
	for format, wantCommands := range map[string]int{"text": 0, "github": 1, "markdown": 0} {
		got := printed(t, format, r, Options{})
		commands := 0
		for line := range strings.Lines(got) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") {
				commands++
			}
		}
		if commands != wantCommands || strings.Contains(got, "##[") || strings.ContainsAny(got, "\r\x1b\u2028\u202e") {
			t.Fatalf("%s prints %q as:\n%s", format, text, got)
		}
	}
	if prose := Prose(text); markup.MatchString(outsideCode(prose)) || strings.Contains(prose, "\n") {
		t.Fatalf("%q becomes %q", text, prose)
	}
}

// outsideCode drops code spans as CommonMark finds them: from a run of backticks to the next as long.
func outsideCode(line string) string {
	runs := backticks.FindAllStringIndex(line, -1)
	for i, open := range runs {
		for _, end := range runs[i+1:] {
			if end[1]-end[0] == open[1]-open[0] {
				return line[:open[0]] + " " + outsideCode(line[end[1]:])
			}
		}
	}
	return line
}

func TestFencedCannotBeClosed(t *testing.T) {
	equal(t, Fenced("text", "```\n"), "````text\n```\n````\n")
}

func TestACommandStaysOneCodeSpan(t *testing.T) {
	for text, want := range map[string]string{
		"run `cuegate check --fix`":                 "run `cuegate check --fix`",
		"use (`cue fmt ./...`), or `@x y` for a.b.": "use (`cue fmt ./...`), or `@x y` for `a.b`.",
		"a stray ` and @someone":                    "a stray `` ` `` and `@someone`",
	} {
		equal(t, Prose(text), want)
	}
}

func TestAQuotedPatternKeepsItsQuotesOutside(t *testing.T) {
	equal(t, Prose(`to "^(a|b)$", so`), "to \"`^(a|b)$`\", so")
}
