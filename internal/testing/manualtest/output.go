package manualtest

import (
	"regexp"
	"slices"
	"strings"
)

// omitted stands for any lines where it is alone on a line, and otherwise for any text within the line.
const omitted = "…"

// command is a command in a console block, and the output that the document shows for it.
type command struct {
	text   string
	output []string
	// start is the index of the document's line at which the output begins.
	start int
	// quoted says that the output is Markdown, which the document shows as a quote after the block.
	quoted bool
}

// commandsOf returns the commands of a console block, among the lines of its document.
func commandsOf(b block, lines []string) []command {
	var commands []command
	for i, line := range b.lines {
		text, isCommand := strings.CutPrefix(line, "$ ")
		if !isCommand {
			last := &commands[len(commands)-1]
			last.output = append(last.output, line)
			continue
		}
		c := command{text: text, start: b.start + i + 1, quoted: strings.HasSuffix(line, "--format markdown")}
		if c.quoted {
			c.start += 2 // the end of the block, and an empty line
			c.output = quoteAt(lines[c.start:])
		}
		commands = append(commands, c)
	}
	return commands
}

func quoteAt(lines []string) []string {
	var quote []string
	for _, line := range lines {
		text, inQuote := strings.CutPrefix(line, ">")
		if !inQuote {
			break
		}
		quote = append(quote, strings.TrimPrefix(text, " "))
	}
	return quote
}

func outputMatches(shown, got []string) bool {
	var pattern, text strings.Builder
	for _, line := range shown {
		if line == omitted {
			pattern.WriteString(`(.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), omitted, ".*") + `\n`)
		}
	}
	for _, line := range got {
		text.WriteString(line + "\n")
	}
	return regexp.MustCompile("^" + pattern.String() + "$").MatchString(text.String())
}

// rewritten returns the page's lines for a new output. It shows as many lines before and after
// an omission as the page did, and keeps each old line that still matches.
func (c command) rewritten(got []string) []string {
	before := slices.Index(c.output, omitted)
	after := len(c.output) - before - 1
	if before >= 0 && before+after < len(got) {
		got = slices.Concat(got[:before], []string{omitted}, got[len(got)-after:])
	}
	var lines []string
	for _, line := range got {
		old := slices.IndexFunc(c.output, func(old string) bool {
			return old != omitted && outputMatches([]string{old}, []string{line})
		})
		if old >= 0 {
			line = c.output[old]
		}
		if c.quoted {
			line = strings.TrimSpace("> " + line)
		}
		lines = append(lines, line)
	}
	return lines
}
