// Package ignore reads `cuegate:ignore RULE reason` comments, in CUE, YAML and fixtures.
package ignore

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"

	"github.com/cuegate/cuegate/internal/data/source"
)

// marker starts an ignore comment.
const marker = "cuegate:ignore"

// Comment is one ignore comment.
type Comment struct {
	Place        source.Place
	Rule, Reason string
	// Target is the line that it covers: its own, or the next that is not a comment.
	Target int
	// code is the text of that line, without white space.
	code string
}

// Comments are the ignore comments of a module.
type Comments []*Comment

var (
	directive = regexp.MustCompile(`^(?://|#)[ \t]*` + marker + `\b[ \t]*(\S*)[ \t]*(.*)$`)
	// looseComment finds a comment in YAML or a fixture. It skips quoted strings, so that one
	// that holds the marker is not taken for it.
	looseComment = regexp.MustCompile(`^(?:[^"]|"(?:[^"\\]|\\.)*")*?((?://|#)[ \t]*` + marker + `)`)
)

// Scan reads the files. One that cannot be read has no comments.
func Scan(files ...string) Comments {
	var found Comments
	for _, file := range files {
		if data, _ := source.ReadText(file); bytes.Contains(data, []byte(marker)) {
			found = append(found, scan(file, data)...)
		}
	}
	return found
}

// cueComments returns the offset of the comment on each line that has one, by line number.
func cueComments(data []byte) map[int]int {
	starts := map[int]int{}
	file, _ := parser.ParseFile("", data, parser.ParseComments) // a broken file gives what could be read
	if file != nil {
		ast.Walk(file, func(n ast.Node) bool {
			if c, ok := n.(*ast.Comment); ok {
				at := c.Pos().Position()
				starts[at.Line] = at.Column - 1
			}
			return true
		}, nil)
	}
	return starts
}

func looseComments(lines []string) map[int]int {
	starts := map[int]int{}
	for i, line := range lines {
		text := strings.TrimLeft(line, " \t")
		if strings.HasPrefix(text, "#") || strings.HasPrefix(text, "//") {
			starts[i+1] = len(line) - len(text)
		}
		if m := looseComment.FindStringSubmatchIndex(line); m != nil {
			starts[i+1] = m[2]
		}
	}
	return starts
}

func scan(file string, data []byte) Comments {
	lines := strings.Split(string(data), "\n")
	var starts map[int]int
	if filepath.Ext(file) == ".cue" {
		starts = cueComments(data)
	} else {
		starts = looseComments(lines)
	}
	var found, waiting Comments
	for i, code := range lines {
		if start, commented := starts[i+1]; commented && start >= 0 && start <= len(code) {
			if m := directive.FindStringSubmatch(code[start:]); m != nil {
				c := &Comment{Place: source.Place{File: file, Line: i + 1, Column: start + 1}, Rule: m[1], Reason: strings.TrimSpace(m[2])}
				found, waiting = append(found, c), append(waiting, c)
			}
			code = code[:start]
		}
		if strings.TrimSpace(code) == "" {
			continue
		}
		for _, c := range waiting {
			c.Target = i + 1
			c.code = strings.Join(strings.Fields(code), "")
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
