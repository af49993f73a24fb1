package apply

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

const smallSchema = `types:
- name: root
  map:
    fields:
    - name: metadata
      type: {map: {fields: [{name: labels, type: {map: {elementType: {scalar: string}}}}]}}
    - name: spec
      type: {map: {fields: [{name: ports, type: {list: {elementRelationship: atomic, elementType: {namedType: port}}}}]}}
- name: port
  map:
    fields: [{name: name, type: {scalar: string}}, {name: port, type: {scalar: numeric}}]
`

// No path that a validator gives makes the parser panic, and one that names a written key leads to it,
// whatever dots and brackets the key holds.
func FuzzErrorPath(f *testing.F) {
	for _, raw := range []string{"spec.ports[0].port", "spec.ports.name", "spec.ports[http].name", "metadata.labels[a.b/c]", "spec.port", "[", "spec.ports[-1]", "<nil>"} {
		f.Add(raw, "a.b/c", "http")
	}
	parser, err := typed.NewParser(smallSchema)
	if err != nil {
		f.Fatal(err)
	}
	e := &Endpoint{schema: &parser.Schema, root: schema.TypeRef{NamedType: new("root")}}
	f.Fuzz(func(t *testing.T, raw, key, bad string) {
		object := Object{
			"metadata": Object{"labels": Object{key: bad}},
			"spec":     Object{"ports": []any{Object{"name": "http", "port": int64(80)}, Object{"name": bad}}},
		}
		e.locate(object, raw, bad).Get(object)

		named := field.NewPath("metadata", "labels").Key(key).String()
		if got, want := e.locate(object, named, bad), fieldpath.New("metadata", "labels", key); !slices.Equal(got, want) && key != "" {
			t.Errorf("%q leads to %s", named, got)
		}
	})
}
