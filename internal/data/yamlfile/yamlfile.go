// Package yamlfile reads YAML and JSON as kubectl does, but keeps every value's place and
// refuses what kubectl would misread in silence.
package yamlfile

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Document is one YAML document.
type Document struct {
	// Value is made of map[string]any, []any, string, bool, int64, float64 and nil.
	Value any

	node   *yaml.Node
	file   string
	offset int
	data   []byte
	lines  func() [][]byte
	// written is set, and nothing else but Value, for a generated document.
	written Written
}

// Text is YAML that starts Offset lines into File, as a section of a fixture does.
type Text struct {
	File   string
	Offset int
	Data   []byte
}

// ReadFile returns a whole file as Text.
func ReadFile(path string) (Text, error) {
	data, err := source.ReadText(path)
	return Text{File: path, Data: data}, err
}

// Documents returns the documents that are not empty. Errors are *source.Error.
func (t Text) Documents() ([]*Document, error) { return t.documents(nil) }

// DocumentsAsKubectl is Documents for files that are already in use. What kubectl would misread,
// such as a repeated key, is read as kubectl does and listed.
func (t Text) DocumentsAsKubectl() (docs []*Document, misreadings []*source.Error, err error) {
	docs, err = t.documents(&misreadings)
	return docs, misreadings, err
}

func (t Text) documents(misreadings *[]*source.Error) ([]*Document, error) {
	var docs []*Document
	convert := &converter{budget: MaxAliasBytes, misreadings: misreadings}
	next := t.parser()
	lines := sync.OnceValue(t.wideLines)
	for {
		node, err := next()
		if errors.Is(err, io.EOF) {
			return docs, nil
		}
		if err != nil {
			return nil, t.syntaxError(err)
		}
		doc := &Document{node: node, file: t.File, offset: t.Offset, data: t.Data, lines: lines}
		convert.doc = doc
		if doc.Value, err = convert.value(doc.node, "", 0); err != nil {
			return nil, err
		}
		if doc.Value != nil {
			docs = append(docs, doc)
		}
	}
}

// parser returns a function that gives each document in turn, and then io.EOF.
func (t Text) parser() func() (*yaml.Node, error) {
	if isJSON(t.Data) {
		return newJSONReader(t.Data).next
	}
	decoder := yaml.NewDecoder(bytes.NewReader(t.Data))
	return func() (*yaml.Node, error) {
		var root yaml.Node
		if err := decoder.Decode(&root); err != nil {
			return nil, err
		}
		return root.Content[0], nil
	}
}

// Object returns the only document, which must be a mapping, or nil where there is none.
func (t Text) Object() (*Document, error) {
	docs, err := t.Documents()
	switch {
	case err != nil || len(docs) == 0:
		return nil, err
	case len(docs) > 1:
		return nil, source.Errorf(docs[1].Place(nil), "a second YAML document starts here, and only one is read")
	case docs[0].Map() == nil:
		return nil, source.Errorf(docs[0].Place(nil), "expected a mapping of fields")
	}
	return docs[0], nil
}

// Objects returns a stream of Kubernetes objects, with the items of a List in its stead.
func (t Text) Objects() ([]*Document, error) {
	docs, err := t.Documents()
	if err != nil {
		return nil, err
	}
	var objects []*Document
	for _, doc := range docs {
		objects = append(objects, doc.Items()...)
	}
	for _, object := range objects {
		for _, key := range []string{"apiVersion", "kind"} {
			if fieldpath.Text(object.Value, key) == "" {
				return nil, source.Errorf(object.Place(nil), "expected a Kubernetes object, but this has no %s", key)
			}
		}
	}
	return objects, nil
}

// Items returns the items of a List, in which `kubectl get` wraps even one object, or else the document.
func (d *Document) Items() []*Document {
	values, isList := d.Map()["items"].([]any)
	if !isList || !strings.HasSuffix(fieldpath.Text(d.Value, "kind"), "List") {
		return []*Document{d}
	}
	items := make([]*Document, len(values))
	for i := range values {
		items[i] = d.Child(fieldpath.New("items").Index(i))
		items[i].inheritKind(d)
	}
	return items
}

// inheritKind completes an item of a list such as ConfigMapList, which the API server sends with no kind.
func (d *Document) inheritKind(list *Document) {
	kind := strings.TrimSuffix(fieldpath.Text(list.Value, "kind"), "List")
	if kind == "" || d.Map() == nil || d.Map()["kind"] != nil {
		return
	}
	fields := maps.Clone(d.Map())
	fields["kind"] = kind
	if fields["apiVersion"] == nil {
		fields["apiVersion"] = list.Map()["apiVersion"]
	}
	d.Value = fields
}

// Map returns the document's value where it is a mapping, else nil.
func (d *Document) Map() map[string]any {
	fields, _ := d.Value.(map[string]any)
	return fields
}

// Child returns the value at path as a document of its own. Its Value is nil if there is none.
func (d *Document) Child(path fieldpath.Path) *Document {
	child := *d
	child.Value, _ = path.Get(d.Value)
	if d.written != nil {
		child.written = func(below fieldpath.Path) (*Document, fieldpath.Path) { return d.written(path.Join(below)) }
		return &child
	}
	_, child.node, _ = d.find(path)
	return &child
}
