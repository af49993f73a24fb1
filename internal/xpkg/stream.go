package xpkg

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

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

// Decode reads the one document of a kind into target.
func (s Stream) Decode(kind string, target any) error {
	var found [][]byte
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(s)))
	for {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		var header metav1.TypeMeta
		if err == nil {
			err = yaml.Unmarshal(document, &header)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", StreamFile, err)
		}
		if header.Kind == kind {
			found = append(found, document)
		}
	}
	if len(found) != 1 {
		return fmt.Errorf("%s holds %d documents of kind %s, where one is expected", StreamFile, len(found), kind)
	}
	return yaml.Unmarshal(found[0], target)
}
