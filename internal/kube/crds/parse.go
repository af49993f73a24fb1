package crds

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/data/source"
)

// documents yields each document of a YAML stream, after the line that it starts on.
func documents(data []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		start := 0
		startLine := 1
		offset := 0
		number := 1
		for line := range bytes.Lines(data) {
			if rest, ok := bytes.CutPrefix(line, []byte("---")); ok && (len(rest) == 0 || bytes.ContainsAny(rest[:1], " \t\n")) {
				if offset > start && !yield(startLine, data[start:offset]) {
					return
				}
				start, startLine = offset, number
			}
			offset, number = offset+len(line), number+1
		}
		yield(startLine, data[start:])
	}
}

var errorLine = regexp.MustCompile(`yaml: line (\d+): `)

// parse reads as kubectl does: these files are vendors', not the author's to fix.
func parse(document []byte, at source.Place) ([]*Definition, error) {
	data, err := toJSON(document)
	if err != nil {
		if m := errorLine.FindStringSubmatch(err.Error()); m != nil {
			line, _ := strconv.Atoi(m[1])
			at.Line += line - 1
		}
		return nil, source.Errorf(at, "invalid YAML: %s", errorLine.ReplaceAllString(err.Error(), ""))
	}
	definitions, err := FromJSON(data)
	if err != nil {
		return nil, decodeError(err, document, at)
	}
	for _, d := range definitions {
		d.Place, d.document = at, bytes.Clone(document) // the whole file need not be kept
	}
	return definitions, nil
}

func toJSON(document []byte) ([]byte, error) {
	if json.Valid(document) {
		return document, nil
	}
	return yaml.YAMLToJSON(document)
}

// FromJSON returns the definitions in a CRD, an XRD or a List. Other objects hold none.
func FromJSON(data []byte) ([]*Definition, error) { return fromJSON(data, metav1.TypeMeta{}) }

// fromJSON takes an object that names no type to be of the implied one.
func fromJSON(data []byte, implied metav1.TypeMeta) ([]*Definition, error) {
	head := struct {
		metav1.TypeMeta
		Items []json.RawMessage `json:"items"`
	}{TypeMeta: implied}
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, err
	}
	d := &Definition{CRD: &extv1.CustomResourceDefinition{}}
	var err error
	switch {
	case strings.HasSuffix(head.Kind, "List"):
		var all []*Definition
		for _, item := range head.Items {
			some, err := fromJSON(item, metav1.TypeMeta{APIVersion: head.APIVersion, Kind: strings.TrimSuffix(head.Kind, "List")})
			if err != nil {
				return nil, err
			}
			all = append(all, some...)
		}
		return all, nil
	case head.Kind == "CustomResourceDefinition" && head.APIVersion == "apiextensions.k8s.io/v1beta1":
		err = errors.New("this CRD is of apiextensions.k8s.io/v1beta1, which no supported Kubernetes serves")
	case head.Kind == "CustomResourceDefinition":
		d.written = bytes.Clone(data)
		err = json.Unmarshal(data, d.CRD)
	case head.Kind == "CompositeResourceDefinition":
		d.CRD, err = derive(data, head.APIVersion)
	default:
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	extv1.SetDefaults_CustomResourceDefinition(d.CRD)
	d.Granted = slices.ContainsFunc(d.CRD.Spec.Names.Categories, func(category string) bool { return category == "composite" || category == "managed" })
	return []*Definition{d}, nil
}

func derive(data []byte, apiVersion string) (*extv1.CustomResourceDefinition, error) {
	var definition xv1.CompositeResourceDefinition
	if err := json.Unmarshal(data, &definition); err != nil {
		return nil, err
	}
	// The two versions of an XRD differ in their default scope.
	if definition.Spec.Scope == nil && strings.HasSuffix(apiVersion, "/v2") {
		definition.Spec.Scope = new(xv1.CompositeResourceScopeNamespaced)
	}
	return xcrd.ForCompositeResource(&definition)
}
