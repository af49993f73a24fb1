package secrets

import (
	"regexp"
	"strings"
)

var (
	valuesKey     = regexp.MustCompile(`\b(stringData|data|last-applied-configuration)"?:`)
	secretMention = regexp.MustCompile(`Secret\b|stringData`)
)

// Lines tells, for each line of a CUE or YAML file, whether it may stand among the values
// of a Secret. It goes by indentation alone, so that it works on files that do not parse.
func Lines(lines []string) []bool {
	inside := make([]bool, len(lines))
	if !secretMention.MatchString(strings.Join(lines, "\n")) {
		return inside
	}
	opened := -1
	for i, line := range lines {
		text := strings.TrimLeft(line, " \t")
		indent := len(line) - len(text)
		if text != "" && indent <= opened {
			opened = -1
		}
		if opened < 0 && valuesKey.MatchString(line) {
			opened = indent
		}
		inside[i] = opened >= 0
	}
	return inside
}
