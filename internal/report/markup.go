package report

import (
	"regexp"
	"strings"
)

// maxInlineBytes bounds one piece of a user's text in Markdown, so that it cannot crowd out the rest.
const maxInlineBytes = 2000

var (
	// ordinaryWord matches what GitHub shows as written. "GH-1" would link to an issue.
	ordinaryWord = regexp.MustCompile(`^[\pL\pM\pN]*(?:['-]\pL[\pL\pM\pN]*)*$`)
	backticks    = regexp.MustCompile("`+")
)

// Prose returns text as inline Markdown that reads as the same text. Any word that is more than
// letters and digits becomes a code span: a backslash would stop markup, but not a mention, an
// issue reference or an automatic link.
func Prose(text string) string {
	words := strings.Fields(Plain(Clip(text, maxInlineBytes)))
	for i, word := range words {
		rest := strings.TrimLeft(word, `("'`)
		core := strings.TrimRight(rest, `)"'.,;:?`)
		if ordinaryWord.MatchString(core) {
			continue
		}
		// Brackets and quotes that close one opened inside the word belong to it.
		if strings.ContainsAny(core, `("'`) {
			core = strings.TrimRight(rest, ".,;:")
		}
		words[i] = word[:len(word)-len(rest)] + code(core) + rest[len(core):]
	}
	return strings.Join(words, " ")
}

// code returns text as a code span.
func code(text string) string {
	text = Plain(Clip(text, maxInlineBytes))
	marks := longerBackticks(text, 1)
	if len(marks) > 1 || text == "" {
		text = " " + text + " "
	}
	return marks + text + marks
}

// Fenced returns text, which is empty or ends with a line break, as a code block that it cannot close.
func Fenced(language, text string) string {
	marks := longerBackticks(text, 3)
	return marks + language + "\n" + text + marks + "\n"
}

// longerBackticks returns a run of at least n backticks that is longer than any in text.
func longerBackticks(text string, n int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		n = max(n, len(run)+1)
	}
	return strings.Repeat("`", n)
}

// nested indents a block so that it belongs to the list item before it.
func nested(block string) string {
	return "  " + strings.ReplaceAll(strings.TrimSuffix(block, "\n"), "\n", "\n  ") + "\n"
}
