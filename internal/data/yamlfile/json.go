package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// isJSON reports whether data is one or more JSON objects. kubectl reads those as JSON, which
// has escapes and characters that the YAML parser rejects or changes.
func isJSON(data []byte) bool {
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return false
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	for {
		if err := decoder.Decode(new(struct{})); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}

// jsonReader turns valid JSON into the nodes that the YAML parser would give.
type jsonReader struct {
	data    []byte
	decoder *json.Decoder
	// line and column are those of the byte at offset.
	offset, line, column int
}

func newJSONReader(data []byte) *jsonReader {
	r := &jsonReader{data: data, decoder: json.NewDecoder(bytes.NewReader(data)), line: 1, column: 1}
	r.decoder.UseNumber()
	return r
}

// next returns the next value, or io.EOF.
func (r *jsonReader) next() (*yaml.Node, error) {
	r.moveToToken()
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line, Column: r.column}
	token, err := r.decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case json.Delim:
		node.Kind = yaml.MappingNode
		if token == '[' {
			node.Kind = yaml.SequenceNode
		}
		return node, r.readContent(node)
	case string:
		node.Tag, node.Value = "!!str", token
		node.Style = yaml.DoubleQuotedStyle
	case json.Number:
		node.Tag, node.Value = "!!int", token.String()
		if _, err := token.Int64(); err != nil {
			node.Tag = "!!float"
		}
	case bool:
		node.Tag, node.Value = "!!bool", strconv.FormatBool(token)
	case nil:
		node.Tag, node.Value = "!!null", "null"
	}
	return node, nil
}

func (r *jsonReader) readContent(parent *yaml.Node) error {
	for r.decoder.More() {
		child, err := r.next()
		if err != nil {
			return err
		}
		parent.Content = append(parent.Content, child)
	}
	_, err := r.decoder.Token() // the closing bracket
	return err
}

// moveToToken advances the position to where the next token starts.
func (r *jsonReader) moveToToken() {
	rest := bytes.TrimLeft(r.data[r.decoder.InputOffset():], " \t\r\n,:")
	start := len(r.data) - len(rest)
	for _, char := range string(r.data[r.offset:start]) {
		r.column++
		if char == '\n' {
			r.line++
			r.column = 1
		}
	}
	r.offset = start
}
