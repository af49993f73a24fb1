package github

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// hunk is the new side of one stretch of a pull request's diff: the lines that take comments.
type hunk struct {
	start int
	lines []string
}

var hunkHeader = regexp.MustCompile(`^@@ -\d+(?:,\d+)? \+(\d+)(?:,\d+)? @@`)

// hunks reads the patch of one file.
func hunks(patch string) []hunk {
	var found []hunk
	for line := range strings.SplitSeq(patch, "\n") {
		if header := hunkHeader.FindStringSubmatch(line); header != nil {
			start, _ := strconv.Atoi(header[1]) // digits, by the pattern
			found = append(found, hunk{start: start})
		} else if len(found) > 0 && (strings.HasPrefix(line, "+") || strings.HasPrefix(line, " ")) {
			last := &found[len(found)-1]
			last.lines = append(last.lines, strings.TrimPrefix(strings.TrimSuffix(line[1:], "\r"), "\ufeff"))
		}
	}
	return found
}

// diffLine returns the number that the diff gives to line first of the checked file, if lines
// first to last lie in one hunk. The numbers differ where a merge commit was checked and the base
// branch has changed the file too, so each hunk is found by its text.
func diffLine(patch string, file []string, first, last int) (int, bool) {
	for _, h := range hunks(patch) {
		if at, ok := h.find(file); ok && first >= at && last < at+len(h.lines) {
			return first - at + h.start, true
		}
	}
	return 0, false
}

// find returns the line at which the hunk stands in the file, unless that is in doubt.
func (h hunk) find(file []string) (int, bool) {
	standsAt := func(line int) bool {
		return line >= 1 && line-1 <= len(file)-len(h.lines) && slices.Equal(file[line-1:][:len(h.lines)], h.lines)
	}
	if standsAt(h.start) {
		return h.start, true
	}
	at, times := 0, 0
	for line := 1; line <= len(file); line++ {
		if standsAt(line) {
			at, times = line, times+1
		}
	}
	return at, times == 1
}
