// Package ignore reads `cuegate:ignore RULE reason` comments, in CUE, YAML and fixtures.
package ignore

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/cuegate/cuegate/internal/source"
)

// Marker starts an ignore comment.
const Marker = "cuegate:ignore"

// Comment is one ignore comment.
type Comment struct {
	Place        source.Place
	Rule, Reason string
	// Target is the line that it covers: its own, or the next that is not a comment.
	Target int
}

// Comments are the ignore comments of a module.
type Comments []*Comment

// comment skips strings, so that one that quotes the marker is not taken for it.
var comment = regexp.MustCompile(`^((?:[^"]|"(?:[^"\\]|\\.)*")*?)(?://|#)[ \t]*` + Marker + `\b[ \t]*(\S*)[ \t]*(.*)$`)

// Scan reads the files. One that cannot be read has no comments.
func Scan(files ...string) Comments {
	var found Comments
	for _, file := range files {
		if data, _ := source.ReadText(file); bytes.Contains(data, []byte(Marker)) {
			found = append(found, scan(file, strings.Split(string(data), "\n"))...)
		}
	}
	return found
}

func scan(file string, lines []string) Comments {
	var found, waiting Comments
	for i, line := range lines {
		text := strings.TrimSpace(line)
		if m := comment.FindStringSubmatch(line); m != nil {
			c := &Comment{Place: source.Place{File: file, Line: i + 1, Column: len(m[1]) + 1}, Rule: m[2], Reason: strings.TrimSpace(m[3])}
			found, waiting = append(found, c), append(waiting, c)
			text = strings.TrimSpace(m[1])
		}
		// In CUE, # starts a definition.
		if text == "" || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "# ") {
			continue
		}
		for _, c := range waiting {
			c.Target = i + 1
		}
		waiting = nil
	}
	return found
}

// Covering returns the well-formed comment that covers a rule's finding, or nil.
func (all Comments) Covering(rule string, at source.Place) *Comment {
	for _, c := range all {
		if c.Rule == rule && c.Reason != "" && c.Place.File == at.File && c.Target == at.Line {
			return c
		}
	}
	return nil
}
