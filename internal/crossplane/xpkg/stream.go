package xpkg

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// Stream is YAML documents, such as a package's package.yaml.
type Stream []byte

// Marshal writes Kubernetes objects as YAML with sorted keys, without the status that their Go types add.
func Marshal(objects ...any) (Stream, error) {
	documents := make([][]byte, len(objects))
	for i, object := range objects {
		raw, err := json.Marshal(object)
		if err != nil {
			return nil, err
		}
		var body map[string]any
		if err := utiljson.Unmarshal(raw, &body); err != nil {
			return nil, err
		}
		delete(body, "status")
		unstructured.RemoveNestedField(body, "metadata", "creationTimestamp")
		if documents[i], err = yaml.Marshal(body); err != nil {
			return nil, err
		}
	}
	return bytes.Join(documents, []byte("---\n")), nil
}

// Document is one object of a stream.
type Document struct {
	Kind string
	YAML []byte
}

// Documents splits the stream.
func (s Stream) Documents() ([]Document, error) {
	var documents []Document
	for reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(s))); ; {
		text, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		var header metav1.TypeMeta
		if err == nil {
			err = yaml.Unmarshal(text, &header)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", StreamFile, err)
		}
		documents = append(documents, Document{Kind: header.Kind, YAML: text})
	}
}

// Decode reads the one document of a kind into target.
func (s Stream) Decode(kind string, target any) error {
	documents, err := s.Documents()
	if err != nil {
		return err
	}
	documents = slices.DeleteFunc(documents, func(d Document) bool { return d.Kind != kind })
	if len(documents) != 1 {
		return fmt.Errorf("%s holds %d documents of kind %s, where one is expected", StreamFile, len(documents), kind)
	}
	return yaml.Unmarshal(documents[0].YAML, target)
}
