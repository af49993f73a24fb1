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
	// wordOrCommand matches a command in backticks with the punctuation around it, or else one word.
	wordOrCommand = regexp.MustCompile("([(\"']*)`([^`\\s](?:[^`]*[^`\\s])?)`([)\"'.,;:?]*)(?:\\s|$)|\\S+")
)

// Prose returns text as inline Markdown that reads as the same text. Any word that is more than
// letters and digits becomes a code span: a backslash would stop markup, but not a mention, an
// issue reference or an automatic link. A command in backticks stays one code span.
func Prose(text string) string {
	var words []string
	line := strings.Join(strings.Fields(Plain(Clip(text, maxInlineBytes))), " ")
	for _, m := range wordOrCommand.FindAllStringSubmatch(line, -1) {
		if command := m[2]; command != "" {
			words = append(words, m[1]+code(command)+m[3])
		} else {
			words = append(words, inertWord(m[0]))
		}
	}
	return strings.Join(words, " ")
}

func inertWord(word string) string {
	rest := strings.TrimLeft(word, `("'`)
	core := strings.TrimRight(rest, `)"'.,;:?`)
	if ordinaryWord.MatchString(core) {
		return word
	}
	// Brackets and quotes that close one opened inside the word belong to it.
	if strings.ContainsAny(core, `("'`) {
		core = strings.TrimRight(rest, ".,;:")
	}
	opening := word[:len(word)-len(rest)]
	// A quote that closes the one before the word does not.
	if strings.HasSuffix(opening, `"`) && strings.Count(core, `"`)%2 == 1 {
		core = strings.TrimSuffix(core, `"`)
	}
	return opening + code(core) + rest[len(core):]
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
