package yamlfile

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Place returns where the scalar at path stands. For a mapping or a list it is the key's
// place, and for a missing value that of the nearest one around it.
func (d *Document) Place(path fieldpath.Path) source.Place {
	d, path = d.original(path)
	key, value, found := d.find(path)
	if key != nil && (!found || value.Kind != yaml.ScalarNode || value.Value == "") {
		return d.placeOf(key)
	}
	return d.placeOf(value)
}

// KeyPlace returns where the key at path stands.
func (d *Document) KeyPlace(path fieldpath.Path) source.Place {
	d, path = d.original(path)
	if key, _, _ := d.find(path); key != nil {
		return d.placeOf(key)
	}
	return d.Place(path)
}

// IsWholeNumber reports whether the value at path is written with digits alone. Past 64 bits
// its Go value is a float64 all the same.
func (d *Document) IsWholeNumber(path fieldpath.Path) bool {
	d, path = d.original(path)
	_, value, found := d.find(path)
	return found && wholeNumber.MatchString(value.Value)
}

// Spelling returns the scalar at path as it is written, without its quotes; "" for any other value.
func (d *Document) Spelling(path fieldpath.Path) string {
	d, path = d.original(path)
	_, value, found := d.find(path)
	if !found {
		return ""
	}
	if value.Kind == yaml.AliasNode {
		value = value.Alias
	}
	return value.Value
}

func (d *Document) find(path fieldpath.Path) (key, value *yaml.Node, found bool) {
	value = d.node
steps:
	for _, step := range path {
		parent := value
		if parent.Kind == yaml.AliasNode {
			parent = parent.Alias
		}
		if step.IsIndex && parent.Kind == yaml.SequenceNode && step.Index < len(parent.Content) {
			key, value = nil, parent.Content[step.Index]
			continue
		}
		// Of a repeated key, the last counts.
		for i := len(parent.Content) - 2; !step.IsIndex && parent.Kind == yaml.MappingNode && i >= 0; i -= 2 {
			if parent.Content[i].Value == step.Key {
				key, value = parent.Content[i], parent.Content[i+1]
				continue steps
			}
		}
		return key, value, false
	}
	return key, value, true
}

func (d *Document) placeOf(n *yaml.Node) source.Place {
	at := source.Place{File: d.file, Line: d.offset + n.Line, Column: d.byteColumn(n)}
	if n.Kind == yaml.ScalarNode && n.Style == 0 {
		at.EndLine, at.EndColumn = at.Line, at.Column+len(n.Value)
	}
	return at
}

// byteColumn converts the parser's column, which counts characters.
func (d *Document) byteColumn(n *yaml.Node) int {
	lines := d.lines()
	if n.Line < 1 || n.Line > len(lines) {
		return n.Column
	}
	offset := 0
	for range n.Column - 1 {
		_, size := utf8.DecodeRune(lines[n.Line-1][offset:])
		offset += size
	}
	return offset + 1
}

// wideLines returns the text's lines, or none where each character is one byte.
func (t Text) wideLines() [][]byte {
	if utf8.RuneCount(t.Data) == len(t.Data) {
		return nil
	}
	return slices.Collect(bytes.Lines(t.Data))
}
