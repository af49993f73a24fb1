package crds

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/data/source"
)

// Saved is what became of a CRD.
type Saved string

// The outcomes of Save.
const (
	Written   Saved = "wrote"
	Unchanged Saved = "unchanged"
	// Kept means that a file of the author's defines the kind. It may hold more, so it is left alone.
	Kept Saved = "kept"
)

// Save writes a CRD into a folder, as PLURAL.GROUP.yaml, and returns the file that now defines the kind.
func (l *Library) Save(dir string, crd *extv1.CustomResourceDefinition) (string, Saved, error) {
	name := crd.Spec.Names.Plural + "." + crd.Spec.Group
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return "", "", fmt.Errorf("%q is not the name of a CRD", name)
	}
	file := filepath.Join(dir, name+".yaml")
	old, _ := source.ReadText(file)
	if len(old) > 0 && !bytes.HasPrefix(old, []byte(savedMark)) {
		return file, Kept, nil
	}
	if len(old) == 0 && source.Exists(dir) {
		if found, err := l.Find(dir, schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}); err != nil {
			return "", "", err
		} else if found != nil {
			return found.Place.File, Kept, nil
		}
	}
	data, err := portable(name, crd)
	if err != nil || bytes.Equal(data, old) {
		return file, Unchanged, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", "", err
	}
	return file, Written, source.WriteFile(file, data)
}

const savedMark = "# Written by `cuegate crds pull`, which replaces this file.\n"

// portable leaves out what belongs to one installation: status, owners, and the conversion webhook with its certificate.
func portable(name string, crd *extv1.CustomResourceDefinition) ([]byte, error) {
	var saved struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Metadata   struct {
			Name        string            `json:"name"`
			Annotations map[string]string `json:"annotations,omitempty"`
		} `json:"metadata"`
		Spec extv1.CustomResourceDefinitionSpec `json:"spec"`
	}
	saved.APIVersion = extv1.SchemeGroupVersion.String()
	saved.Kind = "CustomResourceDefinition"
	saved.Metadata.Name = name
	saved.Spec = crd.Spec
	saved.Spec.Conversion = nil
	saved.Metadata.Annotations = map[string]string{}
	for key, value := range crd.Annotations {
		if key == extv1.KubeAPIApprovedAnnotation || strings.HasSuffix(key, "version") {
			saved.Metadata.Annotations[key] = value
		}
	}
	data, err := yaml.Marshal(saved)
	return append([]byte(savedMark), data...), err
}
