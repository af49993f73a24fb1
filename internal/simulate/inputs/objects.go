package inputs

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
)

// keyAnnotation is where Crossplane records an object's resource key.
const keyAnnotation = "crossplane.io/composition-resource-name"

// ReadEnvironment reads merged environment data, or one whole EnvironmentConfig.
func ReadEnvironment(text yamlfile.Text) (renderer.Object, error) {
	doc, err := text.Object()
	if err != nil || doc == nil {
		return nil, err
	}
	if items, isList := doc.Map()["items"].([]any); isList && fieldpath.Text(doc.Value, "kind") == "List" {
		if len(items) != 1 {
			return nil, source.Errorf(doc.Place(fieldpath.New("items")), "this List holds %d objects; give the merged data of the environment", len(items))
		}
		doc = doc.Child(fieldpath.New("items").Index(0))
	}
	if fieldpath.Text(doc.Value, "kind") == "EnvironmentConfig" && strings.HasPrefix(fieldpath.Text(doc.Value, "apiVersion"), "apiextensions.crossplane.io/") {
		doc = doc.Child(fieldpath.New("data"))
	}
	return doc.Map(), exactNumbers(doc, nil, "make it a string")
}

// ReadContext reads what earlier steps left in the pipeline's context.
func ReadContext(text yamlfile.Text) (renderer.Object, error) {
	doc, err := text.Object()
	if err != nil || doc == nil {
		return nil, err
	}
	if _, has := doc.Map()[renderer.EnvironmentKey]; has {
		return nil, source.Errorf(doc.KeyPlace(fieldpath.New(renderer.EnvironmentKey)), "the environment is an input of its own; move its data to environment.yaml or --env")
	}
	return doc.Map(), exactNumbers(doc, nil, "make it a string")
}

// ReadConnections reads connection details as plain text, by the key of an observed resource and by name.
func ReadConnections(text yamlfile.Text, observed map[string]renderer.Object) (map[string]map[string][]byte, error) {
	doc, err := text.Object()
	if err != nil || doc == nil {
		return nil, err
	}
	if doc.Map()["kind"] == "Secret" {
		return nil, source.Errorf(doc.KeyPlace(fieldpath.New("kind")), "write connection details by resource key, in plain text, as in `database: {password: made-up}`")
	}
	var written map[string]map[string]string
	if err := doc.DecodeStrict(&written); err != nil {
		return nil, err
	}
	all := map[string]map[string][]byte{}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		if observed[key] == nil {
			hint := suggest.DidYouMean(key, slices.Sorted(maps.Keys(observed)))
			return nil, source.Errorf(doc.KeyPlace(fieldpath.New(key)), "only an observed resource has connection details, and none has the key %q%s", key, hint)
		}
		all[key] = map[string][]byte{}
		for name, value := range written[key] {
			all[key][name] = []byte(value)
		}
	}
	return all, nil
}

// ReadRequired reads the cluster's objects, for requirements to select from.
func ReadRequired(texts ...yamlfile.Text) ([]renderer.Object, error) {
	docs, err := readObjects(texts)
	objects := make([]renderer.Object, len(docs))
	for i, doc := range docs {
		objects[i] = doc.Map()
	}
	return objects, err
}

// ReadUnserved reads the kinds that the cluster does not serve, each as an apiVersion and a kind, and where each is written.
func ReadUnserved(text yamlfile.Text) ([]renderer.VersionKind, []source.Place, error) {
	docs, err := readObjects([]yamlfile.Text{text})
	var kinds []renderer.VersionKind
	var places []source.Place
	for _, doc := range docs {
		kinds = append(kinds, renderer.VersionKind{APIVersion: fieldpath.Text(doc.Value, "apiVersion"), Kind: fieldpath.Text(doc.Value, "kind")})
		places = append(places, doc.Place(fieldpath.New("kind")))
	}
	return kinds, places, err
}

// ReadObserved reads composed objects, by the resource key in their annotation.
func ReadObserved(texts ...yamlfile.Text) (map[string]renderer.Object, error) {
	docs, err := readObjects(texts)
	if err != nil {
		return nil, err
	}
	observed := make(map[string]renderer.Object, len(docs))
	at := fieldpath.New("metadata", "annotations", keyAnnotation)
	for _, doc := range docs {
		key := fieldpath.Text(doc.Value, "metadata", "annotations", keyAnnotation)
		switch {
		case key == "":
			return nil, source.Errorf(doc.Place(at), "an observed %s needs the annotation %s, with its resource name", fieldpath.Text(doc.Value, "kind"), keyAnnotation)
		case observed[key] != nil:
			return nil, source.Errorf(doc.Place(at), "a second observed object has the resource key %q", key)
		}
		observed[key] = doc.Map()
	}
	return observed, nil
}

// ObservedPlace returns the line that gives an observed object its resource key, or the zero Place.
func ObservedPlace(text yamlfile.Text, key string) source.Place {
	docs, _ := text.Objects() // ReadObserved has reported the error
	for _, doc := range docs {
		if fieldpath.Text(doc.Value, "metadata", "annotations", keyAnnotation) == key {
			return doc.Place(fieldpath.New("metadata", "annotations", keyAnnotation))
		}
	}
	return source.Place{}
}

func readObjects(texts []yamlfile.Text) ([]*yamlfile.Document, error) {
	var all []*yamlfile.Document
	for _, text := range texts {
		docs, err := text.Objects()
		if err != nil {
			return nil, err
		}
		for _, doc := range docs {
			var outline struct {
				Metadata struct {
					Name      string            `json:"name"`
					Namespace string            `json:"namespace"`
					Labels    map[string]string `json:"labels"`
				} `json:"metadata"`
			}
			if _, err := doc.Decode(&outline); err != nil {
				return nil, err
			}
			if kind := fieldpath.Text(doc.Value, "kind"); kind[0] >= 'a' && kind[0] <= 'z' {
				return nil, source.Errorf(doc.Place(fieldpath.New("kind")), "the kind %q would match nothing: write it as `kubectl get -o yaml` does, as in ConfigMap", kind)
			}
			if err := exactNumbers(doc, nil, "leave the field out, as the module cannot rely on it"); err != nil {
				return nil, err
			}
		}
		all = append(all, docs...)
	}
	return all, nil
}

// ReadPath reads a file, or the YAML files directly in a folder. An empty path gives nothing.
func ReadPath(path string) ([]yamlfile.Text, error) {
	if path == "" {
		return nil, nil
	}
	files := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		files = nil
		for _, entry := range entries {
			if ext := filepath.Ext(entry.Name()); !entry.IsDir() && (ext == ".yaml" || ext == ".yml") {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
		if files == nil {
			return nil, fmt.Errorf("%s holds no .yaml or .yml file", path)
		}
	}
	texts := make([]yamlfile.Text, len(files))
	for i, file := range files {
		var err error
		if texts[i], err = yamlfile.ReadFile(file); err != nil {
			return nil, err
		}
	}
	return texts, nil
}
