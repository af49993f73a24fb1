package apiserver

import (
	"testing"

	yaml "go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
)

// An upgrade of client-go fails here until `go generate` has renewed the table.
func TestTypesOfEqualClientGos(t *testing.T) {
	scheme, compared := legacyscheme.Scheme, 0
	whole := applyconfigurations.NewTypeConverter(scheme)
	for kind := range scheme.AllKnownTypes() {
		object := &unstructured.Unstructured{}
		object.SetGroupVersionKind(kind)
		want, err := whole.ObjectToTyped(object)
		if err != nil || !stableVersion.MatchString(kind.Version) {
			continue
		}
		got, err := typesOf(scheme, kind.GroupKind()).ObjectToTyped(object)
		if err != nil {
			t.Errorf("%s: %v", kind, err)
			continue
		}
		for _, definition := range got.Schema().Types {
			if other, _ := want.Schema().FindNamedType(definition.Name); !definition.Equals(&other) && asYAML(t, definition) != asYAML(t, other) {
				t.Errorf("%s: %s differs", kind, definition.Name)
			}
			for _, used := range parseType(definition.Name).uses {
				if _, found := got.Schema().FindNamedType(used); !found {
					t.Errorf("%s: %s lacks %s", kind, definition.Name, used)
				}
			}
		}
		compared++
	}
	if compared < 60 {
		t.Errorf("only %d kinds were compared", compared)
	}
}

// asYAML stands in for TypeDef.Equals, which compares some pointers by address.
func asYAML(t *testing.T, definition any) string {
	data, err := yaml.Marshal(definition)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
