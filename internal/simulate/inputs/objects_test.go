package inputs

import (
	"errors"
	"testing"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
)

func FuzzEveryErrorHasALine(f *testing.F) {
	f.Add("apiVersion: example.com/v1\nkind: App\nmetadata: {name: a, annotations: {" + keyAnnotation + ": db}}\nspec: {size: 9007199254740993}\n")
	f.Add("{kind: List, items: [{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, data: {a: 1}}]}")
	f.Add("db: {password: made-up}\n")
	f.Fuzz(func(t *testing.T, data string) {
		text := yamlfile.Text{File: "input.yaml", Data: []byte(data)}
		wantLine := func(_ any, err error) {
			t.Helper()
			placed, isPlaced := errors.AsType[*source.Error](err)
			if err != nil && (!isPlaced || placed.Place.Line < 1) {
				t.Errorf("no line in %v", err)
			}
		}
		wantLine(ReadComposite(text))
		wantLine(ReadEnvironment(text))
		wantLine(ReadContext(text))
		wantLine(ReadConnections(text, map[string]renderer.Object{"db": {}}))
		wantLine(ReadRequired(text))
		kinds, _, err := ReadUnserved(text)
		wantLine(kinds, err)
		wantLine(ReadObserved(text))
	})
}
