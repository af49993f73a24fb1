package finding

import (
	"regexp"
	"strings"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/lint"
)

// ReplaceOnLine returns the fix that replaces old, at or after a place's column, or nil where
// the line does not hold it as a word of its own.
func ReplaceOnLine(at lint.Place, old, replacement string) *lint.Fix {
	if old == "" || replacement == "" {
		return nil
	}
	data, _ := source.ReadText(at.File)
	lines := strings.Split(string(data), "\n")
	if at.Line < 1 || at.Line > len(lines) {
		return nil
	}
	line := lines[at.Line-1]
	from := min(max(at.Column-1, 0), len(line))
	found := regexp.MustCompile(`(?:^|\W)(` + regexp.QuoteMeta(old) + `)(?:\W|$)`).FindStringSubmatchIndex(line[from:])
	if found == nil {
		return nil
	}
	return &lint.Fix{Line: at.Line, EndLine: at.Line, Text: line[:from+found[2]] + replacement + line[from+found[3]:] + "\n"}
}
