// Package layout finds the faults in a CUE file's layout that every release of `cue fmt` corrects.
//
// The releases disagree on which values line up, how a continued expression is indented and where
// braces go, and only one of them can be linked. So a file is not compared with a formatter's output.
package layout

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/scanner"
	"cuelang.org/go/cue/token"
)

// Fault is one thing that `cue fmt` would change.
type Fault struct {
	Line    int
	Message string
}

type checker struct {
	text   []byte
	faults []Fault
}

// FirstFault returns the fault on the earliest line of a text with LF line ends. It returns nil
// where there is none, or the text does not parse.
func FirstFault(text []byte) *Fault {
	file, err := parser.ParseFile("", text, parser.ParseComments)
	if err != nil {
		return nil
	}
	c := &checker{text: text}
	c.checkGaps()
	c.checkFields(file.Decls, token.NoPos)
	ast.Walk(file, func(node ast.Node) bool {
		if body, ok := node.(*ast.StructLit); ok && body.Lbrace.IsValid() {
			c.checkFields(body.Elts, body.Lbrace)
		}
		// What stands inside a string is left as it is.
		_, inString := node.(*ast.Interpolation)
		return !inString
	}, nil)
	if len(c.faults) == 0 {
		return nil
	}
	first := slices.MinFunc(c.faults, func(a, b Fault) int { return a.Line - b.Line })
	return &first
}

func (c *checker) report(offset int, message string) {
	c.faults = append(c.faults, Fault{Line: 1 + bytes.Count(c.text[:offset], []byte("\n")), Message: message})
}

// checkGaps looks at the white space before each token.
func (c *checker) checkGaps() {
	var s scanner.Scanner
	s.Init(token.NewFile("", -1, len(c.text)), c.text, nil, scanner.ScanComments|scanner.DontInsertCommas)
	previous := token.ILLEGAL
	for len(c.faults) == 0 {
		pos, tok, _ := s.Scan()
		if tok == token.EOF {
			break
		}
		c.checkGap(pos.Offset(), previous, tok)
		if tok == token.INTERPOLATION {
			skipInterpolation(&s)
		}
		previous = tok
	}
	if len(c.text) > 0 && !bytes.HasSuffix(c.text, []byte("\n")) {
		c.report(len(c.text), "the last line has no line break")
	}
}

// skipInterpolation scans to the end of a string whose first part was just scanned.
func skipInterpolation(s *scanner.Scanner) {
	for depth := 0; ; {
		switch _, tok, _ := s.Scan(); tok {
		case token.EOF:
			return
		case token.INTERPOLATION:
			skipInterpolation(s)
		case token.LPAREN:
			depth++
		case token.RPAREN:
			depth--
			if depth == 0 && !strings.HasSuffix(s.ResumeInterpolation(), "(") {
				return
			}
		}
	}
}

func (c *checker) checkGap(offset int, previous, next token.Token) {
	start := len(bytes.TrimRight(c.text[:offset], " \t\n"))
	lines := bytes.Split(c.text[start:offset], []byte("\n"))
	switch {
	case len(lines) == 1:
		if len(lines[0]) > 0 && next == token.COMMA {
			c.report(offset, "there is a space before the comma")
		}
	case len(lines[0]) > 0 && previous != token.COMMENT:
		c.report(start, "the line ends with white space")
	case len(lines) > 3:
		c.report(start+len(lines[0])+1, "there is more than one blank line here")
	case bytes.Contains(lines[len(lines)-1], []byte(" ")) && next != token.COMMENT:
		c.report(offset, "the line is indented with spaces, not tabs")
	}
}

// checkFields looks at the fields of a struct, or of the file if it has no brace.
func (c *checker) checkFields(declarations []ast.Decl, brace token.Pos) {
	var fields []*ast.Field
	for _, declaration := range declarations {
		if field, ok := declaration.(*ast.Field); ok {
			fields = append(fields, field)
		}
	}
	onOneLine := len(fields) > 0 && declarations[0].Pos().Line() == declarations[len(declarations)-1].End().Line()
	depth := 0
	if brace.IsValid() {
		depth = -1 // the first field sets it
	}
	for i, field := range fields {
		offset := field.Pos().Offset()
		before := c.linePrefix(offset)
		if len(bytes.TrimLeft(before, "\t")) == 0 {
			if depth < 0 && len(before) > 0 {
				depth = len(before)
			}
			if len(before) != depth {
				c.report(offset, "the field is not indented as its struct is")
			}
		}
		c.checkColons(field, onOneLine)
		if i > 0 && c.misaligned(fields[i-1], field) {
			c.report(offset, "the value is not aligned with the one above")
		}
	}
}

// checkColons looks at the space around each colon of `a: b: 1`. Padding is a fault only in a
// struct of one line, where there is nothing to align with.
func (c *checker) checkColons(field *ast.Field, onOneLine bool) {
	for ; field != nil; field = chained(field) {
		offset := field.Value.Pos().Offset()
		switch before := c.linePrefix(offset); {
		case bytes.HasSuffix(before, []byte(":")), bytes.HasSuffix(before, []byte(":\t")):
			c.report(offset, "there is no space after the colon")
		case bytes.HasSuffix(bytes.TrimRight(before, " "), []byte(" :")):
			c.report(offset, "there is a space before the colon")
		case onOneLine && bytes.HasSuffix(before, []byte("  ")):
			c.report(offset, "there is more than one space after the colon")
		}
	}
}

// chained returns the field b of `a: b: 1`, or nil.
func chained(field *ast.Field) *ast.Field {
	body, ok := field.Value.(*ast.StructLit)
	if !ok || body.Lbrace.IsValid() || len(body.Elts) != 1 {
		return nil
	}
	inner, _ := body.Elts[0].(*ast.Field)
	return inner
}

// misaligned reports two plain fields on adjacent lines whose values start in different columns.
func (c *checker) misaligned(above, below *ast.Field) bool {
	adjacent := below.Pos().Line() == above.Pos().Line()+1
	return adjacent && c.isPlain(above) && c.isPlain(below) && c.column(above.Value) != c.column(below.Value)
}

// isPlain reports a field that is alone on its line, with a name for a label and no bracket in its value.
func (c *checker) isPlain(field *ast.Field) bool {
	if _, ok := field.Label.(*ast.Ident); !ok {
		return false
	}
	start := field.Pos().Offset()
	end := field.Value.End().Offset()
	if chained(field) != nil || end < start || bytes.ContainsAny(c.text[start:end], "{[(") {
		return false
	}
	startsLine := len(bytes.TrimLeft(c.linePrefix(start), "\t")) == 0
	return startsLine && bytes.IndexByte(c.text[start:], '\n') == end-start
}

// linePrefix returns what stands on a line before an offset.
func (c *checker) linePrefix(offset int) []byte {
	return c.text[bytes.LastIndexByte(c.text[:offset], '\n')+1 : offset]
}

func (c *checker) column(node ast.Node) int { return utf8.RuneCount(c.linePrefix(node.Pos().Offset())) }
