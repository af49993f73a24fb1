package git

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
)

// hunk says that removed lines, from start on, were replaced by added ones.
type hunk struct{ start, removed, added int }

// LineMap leads from a file's lines in one commit to its lines in another.
type LineMap []hunk

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@`)

// Lines compares a file in two commits, which are given by their hashes.
func (r *Repo) Lines(ctx context.Context, from, to, path string) (LineMap, error) {
	out, err := r.run(ctx, "diff", "--unified=0", "--inter-hunk-context=0", "--text", "--no-color", "--no-ext-diff", "--no-textconv", from, to, "--", path)
	number := func(digits string) int {
		n, _ := strconv.Atoi(cmp.Or(digits, "1")) // a length of 1 is left out
		return n
	}
	var hunks LineMap
	for _, header := range hunkHeader.FindAllStringSubmatch(out, -1) {
		h := hunk{start: number(header[1]), removed: number(header[2]), added: number(header[3])}
		if h.removed == 0 {
			h.start++ // git names the line before an insertion
		}
		hunks = append(hunks, h)
	}
	return hunks, err
}

// Find returns where a line is in the other commit, if it is there.
func (m LineMap) Find(line int) (int, bool) {
	moved := line
	for _, h := range m {
		if line < h.start {
			break
		}
		if line < h.start+h.removed {
			return 0, false
		}
		moved += h.added - h.removed
	}
	return moved, true
}
