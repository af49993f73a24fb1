package secrets

import (
	"regexp"
	"strings"
)

var (
	computedArgument = regexp.MustCompile(`^["', =]*(\{\{.*?\}\})`)
	itemStart        = regexp.MustCompile(`^\s*(- +)?`)
)

// markArguments follows a flag such as --password to a value that is computed, or on the next line.
func (s *Scan) markArguments(i int) {
	line := s.lines[i]
	if !strings.Contains(line, "-") {
		return
	}
	for _, at := range flag.FindAllStringSubmatchIndex(line, -1) {
		word := line[at[2]:at[3]]
		use := useOf(s.commandBefore(i)+line[:at[2]], word)
		if use.name == "" {
			continue
		}
		rest := comment.ReplaceAllString(line[at[2]+len(use.name):], "")
		if computed := computedArgument.FindStringSubmatch(rest); computed != nil && use.takesComputed(computed[1]) {
			s.noteReads(computed[1])
		}
		if use.takesNext(word) && strings.Trim(rest, "\"', \\\r") == "" {
			s.markNextLine(i, use, strings.ContainsAny(rest, `,\`))
		}
	}
}

// takesComputed reports whether what a template's action prints after the flag is a credential, whatever it looks like.
func (u flagUse) takesComputed(action string) bool {
	namesPort := u.guessed && strings.Contains(strings.ToLower(action), "port")
	return !u.byLook && !namesPort
}

// markNextLine marks the value of a flag that ends its line.
func (s *Scan) markNextLine(i int, use flagUse, isContinued bool) {
	if i+1 == len(s.lines) {
		return
	}
	column := len(itemStart.FindString(s.lines[i+1]))
	value := strings.Trim(s.lines[i+1][column:], "\"', \r")
	isContinued = isContinued || s.startsItem(i+1) && s.indent(i+1) == s.indent(i)
	isComputed := strings.HasPrefix(value, "{{") && use.takesComputed(value)
	if isContinued && (use.credential(value) != "" || isComputed) {
		s.markBlock(i+1, column)
	}
}

var (
	// listedWord matches an item of a list that is no struct, and a line of a folded text that starts with a flag.
	listedWord = regexp.MustCompile(`^\s*-[^:]*(:\S.*)?$`)
	argsLabel  = regexp.MustCompile(`^\s*"?args"?:`)
)

// commandBefore returns, as one line, the earlier lines that a line continues.
func (s *Scan) commandBefore(i int) string {
	first := i
	for first > max(0, i-maxWords) {
		above := strings.TrimRight(s.lines[first-1], " \r")
		isContinued := strings.HasSuffix(above, `\`) || strings.HasSuffix(above, ",")
		if !isContinued && !listedWord.MatchString(s.lines[first]) && !argsLabel.MatchString(s.lines[first]) {
			break
		}
		first--
	}
	return strings.Join(s.lines[first:i], " ") + " "
}
