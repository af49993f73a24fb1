package yamlfile

import (
	"bytes"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Inside returns a function that finds a byte of the text at path in the file, whatever the
// text's style: a block, folded, quoted or plain.
func (d *Document) Inside(path fieldpath.Path) func(offset int) source.Place {
	if d.written != nil {
		return d.insideGenerated(path)
	}
	_, node, found := d.find(path)
	if found && node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if !found || node.Kind != yaml.ScalarNode || node.Value == "" {
		return func(int) source.Place { return d.Place(path) }
	}
	positions := sync.OnceValue(func() []position { return d.align(node) })
	return func(offset int) source.Place {
		at := positions()[min(max(offset, 0), len(node.Value)-1)]
		return source.Place{File: d.file, Line: d.offset + int(at.line), Column: int(at.column)}
	}
}

type position struct{ line, column int32 }

// cursor reads a file, and knows where it is.
type cursor struct {
	rest []byte
	position
}

func (c *cursor) skip(count int) {
	for _, b := range c.rest[:min(count, len(c.rest))] {
		c.column++
		if b == '\n' {
			c.position = position{line: c.line + 1, column: 1}
		}
	}
	c.rest = c.rest[min(count, len(c.rest)):]
}

// skipPast moves behind the next b.
func (c *cursor) skipPast(b byte) { c.skip(bytes.IndexByte(c.rest, b) + 1) }

// skipBlanks moves to the next visible character. In double quotes, an escape may be blank too.
func (c *cursor) skipBlanks(escapes bool) {
	for len(c.rest) > 0 {
		switch {
		case isBlank(rune(c.rest[0])):
			c.skip(1)
		case escapes && len(c.rest) > 1 && c.rest[0] == '\\' && strings.IndexByte("nrt \t\r\n", c.rest[1]) >= 0:
			c.skip(2)
		default:
			return
		}
	}
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' || r == '\n' || r == '\r' }

// align returns the position of each byte of a scalar. The styles differ in white space and in
// escapes, but each visible character of the value is the next visible one in the file.
func (d *Document) align(node *yaml.Node) []position {
	c := &cursor{rest: d.data, position: position{line: 1, column: 1}}
	for range node.Line - 1 {
		c.skipPast('\n')
	}
	c.skip(d.byteColumn(node) - 1)
	double := node.Style&yaml.DoubleQuotedStyle != 0
	single := node.Style&yaml.SingleQuotedStyle != 0
	switch {
	case double:
		c.skipPast('"')
	case single:
		c.skipPast('\'')
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		c.skipPast('\n')
	}

	positions := make([]position, 0, len(node.Value))
	for _, r := range node.Value {
		width := utf8.RuneLen(r)
		if !isBlank(r) {
			c.skipBlanks(double)
		}
		for range width {
			positions = append(positions, c.position)
		}
		switch {
		case isBlank(r):
		case double && len(c.rest) > 1 && c.rest[0] == '\\':
			c.skip(2 + hexDigits[c.rest[1]])
		case single && r == '\'':
			c.skip(2)
		default:
			c.skip(width)
		}
	}
	return positions
}

// hexDigits says how many digits follow an escape's letter.
var hexDigits = map[byte]int{'x': 2, 'u': 4, 'U': 8}
