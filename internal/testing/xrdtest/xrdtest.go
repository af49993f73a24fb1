// Package xrdtest compares what two XRDs admit.
package xrdtest

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/kube/customresource"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

var wrongValues = []any{
	nil, "", "abcde", "12Mi", int64(-6), int64(3), 1.75, true,
	[]any{}, []any{"a", "a"}, []any{int64(1), int64(1)}, map[string]any{}, map[string]any{"z": "z"},
}

// Agree sends specs, good and damaged, to the API server's code under both CRDs. It fails the test
// unless both admit and default each alike.
func Agree(t *testing.T, random *rand.Rand, was, is *xrd.Definition) (admitted, refused int) {
	t.Helper()
	before := serve(t, was)
	after := serve(t, is)
	try := func(spec map[string]any) {
		composite := inputs.Manifest(was.API, "", "", spec)
		stored, problems := before.Admit(composite)
		storedAfter, problemsAfter := after.Admit(composite)
		admits := len(problems) == 0
		if admits != (len(problemsAfter) == 0) || admits && len(fieldpath.Diff(stored, storedAfter)) > 0 {
			t.Fatalf("%s\nbefore: %s %v\nafter: %s %v", jsontext.Compact(spec), jsontext.Compact(stored), problems, jsontext.Compact(storedAfter), problemsAfter)
		}
		if admits {
			admitted++
		} else {
			refused++
		}
	}
	for _, spec := range specgen.Specs(was.Spec, specgen.Options{}, 6, nil) {
		try(spec)
		fieldpath.Walk(spec, func(_ fieldpath.Path, value any) bool {
			if fields, _ := value.(map[string]any); len(fields) > 0 {
				key := slices.Sorted(maps.Keys(fields))[random.IntN(len(fields))]
				kept := fields[key]
				delete(fields, key)
				try(spec)
				fields[key] = wrongValues[random.IntN(len(wrongValues))]
				try(spec)
				fields[key] = kept
			}
			return true
		})
	}
	return admitted, refused
}

func serve(t *testing.T, d *xrd.Definition) *customresource.Kind {
	t.Helper()
	kind, err := customresource.New(d.CRD)
	if err != nil {
		t.Fatal(err)
	}
	return kind
}
