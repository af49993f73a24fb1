package chart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/testtree"
)

var cacheChart = map[string]string{
	metaFile:     "name: cache\nversion: 1.2.0\ndependencies: [{name: postgresql, alias: db}]\n",
	defaultsFile: "replicas: 1\nimage: {repository: cache, tag: '1'}\n",
	schemaFile: `{"$schema": "http://json-schema.org/draft-07/schema#", "required": ["replicas"], "properties": {
		"replicas": {"type": "integer", "minimum": 1},
		"image": {"additionalProperties": false, "required": ["repository"], "properties": {"repository": {}, "tag": {"type": "string"}}},
		"password": {"pattern": "^[a-z]+$"},
		"ports": {"items": {"anyOf": [{"type": "integer"}, {"type": "string"}]}},
		"db": {"required": ["auth"]}}}`,
}

func below(folder string, files map[string]string) map[string]string {
	moved := map[string]string{}
	for name, text := range files {
		moved[folder+"/"+name] = text
	}
	return moved
}

func archive(t *testing.T, files map[string]string) []byte {
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	if err := tarOf(zipped, testtree.New(t, below("cache", files))); err != nil || zipped.Close() != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func tarOf(w io.Writer, dir string) error {
	writer := tar.NewWriter(w)
	return errors.Join(writer.AddFS(os.DirFS(dir)), writer.Close())
}

func TestValidate(t *testing.T) {
	root := testtree.New(t, below("charts/cache", cacheChart))
	chart, err := NewLibrary(nil).Local(Ref{Name: "cache"}, root, root)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"{image: {tag: '2'}, db: {}, other: 1}": "",
		"replicas: '2'":                         "replicas: must be of type integer, not string",
		"replicas: 0":                           "replicas: minimum: got 0, want 1",
		"replicas: null":                        "replicas: required",
		"image: {tga: a, tag: 1.1}":             "image.tag: must be of type string, not number; image.tga: unknown field",
		"password: Hunter2":                     "password: must match ^[a-z]+$",
		"ports: [1, true]":                      "ports[1]: must have one of the forms that the schema lists",
	} {
		var values apply.Object
		if err := yaml.Unmarshal([]byte(text), &values); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, problem := range chart.Validate(apply.Normalize(values)) {
			got = append(got, problem.String())
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestLocalChartsMatchByNameAndVersion(t *testing.T) {
	files := below("helm/cache", cacheChart)
	files["apis/web/charts/cache-0.9.0.tgz"] = string(archive(t, cacheChart))
	root := testtree.New(t, files)
	for version, want := range map[string]error{"": nil, "1.2.0": nil, "^1.1": nil, "0.9.0": nil, "1.3.0": ErrElsewhere, "../x": ErrElsewhere} {
		if _, err := NewLibrary(nil).Local(Ref{Name: "cache", Version: version}, filepath.Join(root, "apis", "web"), root); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", version, err, want)
		}
	}
}

func TestFetch(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	image, err := mutate.AppendLayers(empty.Image, static.NewLayer(archive(t, cacheChart), contentLayer))
	if err == nil {
		err = remote.Write(registry.Ref(t, "charts/cache:1.2.0"), image, registry.Direct()...)
	}
	if err != nil {
		t.Fatal(err)
	}
	library := NewLibrary(oci.New(oci.Options{CacheDir: t.TempDir()}))
	repository := "oci://" + registry.Host + "/charts"
	for _, written := range []apply.Object{
		{"repository": repository, "name": "cache", "version": "1.2.0"},
		{"repository": repository + "/", "name": "cache"},
		{"url": repository + "/cache:1.2.0"},
		{"url": repository + "/cache", "version": "~1.2"},
	} {
		chart, err := library.Fetch(t.Context(), RefOf(fieldpath.Root(written)))
		if err != nil || len(chart.Validate(apply.Object{"replicas": "two"})) != 1 {
			t.Errorf("%v: %v", written, err)
		}
	}
	if _, err := library.Fetch(t.Context(), Ref{Repository: "https://" + registry.Host, Name: "cache"}); !errors.Is(err, ErrElsewhere) {
		t.Errorf("an HTTP repository gives %v", err)
	}
}

func TestASchemaCannotReadAFile(t *testing.T) {
	other := filepath.Join(testtree.New(t, map[string]string{"other.json": "{}"}), "other.json")
	if _, err := compile([]byte(`{"$ref": "file://` + filepath.ToSlash(other) + `"}`)); err == nil {
		t.Error("the reference was followed")
	}
}

func FuzzSchema(f *testing.F) {
	f.Add(cacheChart[schemaFile], cacheChart[defaultsFile], "{replicas: null, image: {tga: a}, ports: [true]}")
	f.Add(`{"$ref": "#"}`, "", "{}")
	f.Add(`{"required": ["a"], "propertyNames": {"pattern": "^b"}, "not": {}}`, "null", "{'0': [1]}")
	f.Fuzz(func(t *testing.T, schema, defaults, text string) {
		chart, err := newChart(map[string][]byte{metaFile: []byte(cacheChart[metaFile]), defaultsFile: []byte(defaults), schemaFile: []byte(schema)})
		var values apply.Object
		if err != nil || yaml.Unmarshal([]byte(text), &values) != nil {
			return
		}
		for _, problem := range chart.Validate(apply.Normalize(values)) {
			if problem.Message == "" {
				t.Errorf("%+v has no message", problem)
			}
		}
	})
}
