package manifests_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/internal/testing/testtree"
)

func xrd(kind string) string {
	return fmt.Sprintf("apiVersion: apiextensions.crossplane.io/v2\nkind: CompositeResourceDefinition\nmetadata: {name: %ss.acme.io}\n"+
		"spec: {group: acme.io, names: {kind: %s}, versions: [{name: v1}]}\n", strings.ToLower(kind), kind)
}

func composition(name, kind, rest string) string {
	return fmt.Sprintf("apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nmetadata: {name: %s}\n"+
		"spec:\n  compositeTypeRef: {apiVersion: acme.io/v1, kind: %s}\n  %s\n", name, kind, rest)
}

func example(kind string) string {
	return "apiVersion: acme.io/v1\nkind: " + kind + "\nmetadata: {name: one}\nspec: {}\n"
}

func skipNothing(string, bool) bool { return false }

// describe gives, for each API by its name, the files that it is loaded from. A tentative example has a question mark.
func describe(t *testing.T, files map[string]string) map[string]string {
	t.Helper()
	root := testtree.New(t, files)
	described := map[string]string{}
	for _, api := range manifests.New(root, skipNothing).APIs() {
		var names []string
		for _, file := range api.Files() {
			name := filepath.ToSlash(strings.TrimPrefix(file, root+string(filepath.Separator)))
			if slices.ContainsFunc(api.Examples, func(e manifests.Example) bool { return e.File == file && e.Tentative }) {
				name += "?"
			}
			names = append(names, name)
		}
		described[api.Name] = strings.Join(names, " ")
	}
	return described
}

func TestWhatBelongsToEachAPI(t *testing.T) {
	const crd = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  group: %s\n  names:\n    kind: %s\n  openAPIV3Schema: {}\n"
	for name, c := range map[string]struct{ files, want map[string]string }{
		"the nearest XRD of a name": {
			files: map[string]string{
				"east/xrd.yaml": xrd("Cache"), "east/aws/c.yaml": composition("east", "Cache", ""), "east/xr.yaml": example("Cache"),
				"west/xrd.yaml": xrd("Cache"), "west/c.yaml": composition("west", "Cache", ""), "either.yaml": example("Cache"),
			},
			want: map[string]string{"east": "east/aws/c.yaml east/xr.yaml east/xrd.yaml either.yaml?", "west": "either.yaml? west/c.yaml west/xrd.yaml"},
		},
		"samples that only share a kind": {
			files: map[string]string{
				"one/xrd.yaml": strings.Replace(xrd("Cache"), "name: v1", "name: v2", 1), "one/c.yaml": composition("one", "Cache", ""),
				"two/c.yaml": composition("two", "Cache", ""), "two/xr.yaml": example("Cache"),
			},
			// two has the XRD only as that of a kind which it mentions, so it gets no example.
			want: map[string]string{"one": "one/c.yaml one/xrd.yaml two/xr.yaml?", "two": "one/xrd.yaml two/c.yaml"},
		},
		"files as they are saved": {
			files: map[string]string{
				"xrd.YML":  "\ufeff" + strings.ReplaceAll(xrd("Cache"), "\n", "\r\n"),
				"all.yaml": "not: [yaml\n---\n" + composition("a", "Cache", "") + "--- # second\n" + composition("b", "Cache", ""),
				"xr.json":  `{"kind":"List","apiVersion":"v1","items":[{"apiVersion":"acme.io/v1","kind":"Cache","metadata":{"name":"a"},"spec":{}}]}`,
			},
			want: map[string]string{"a": "all.yaml xr.json xrd.YML", "b": "all.yaml xr.json xrd.YML"},
		},
		"an apiVersion in other spellings": {
			files: map[string]string{
				"xrd.yaml": strings.Replace(xrd("Cache"), "apiVersion: ", "apiVersion: # why\n  ", 1),
				"a.yaml":   strings.Replace(composition("a", "Cache", ""), "apiVersion: ", "apiVersion: &version ", 1),
				"xr.json":  `{"apiVersion":"acme.io\/v1","kind":"Cache","metadata":{"name":"a"},"spec":{}}`,
			},
			want: map[string]string{"a": "a.yaml xr.json xrd.yaml"},
		},
		"slips are checked, not passed over": {
			files: map[string]string{
				"a.yaml": strings.Replace(composition("a", "Cache", ""), "kind: Composition", "kind: Compositiom", 1),
				"b.yaml": "apiVersion:\u00a0 apiextensions.crossplane.io/v1\nkind: Composition\nmetadata:\n  name: b\n",
				"c.yaml": strings.Replace(composition("c", "Cache", ""), "kind: Composition", "kind: CompositionRevision", 1),
			},
			want: map[string]string{"a": "a.yaml", "b": "b.yaml"},
		},
		"patches are not objects": {
			files: map[string]string{
				"base/all.yaml": xrd("Cache") + "---\n" + composition("a", "Cache", ""), "base/xr.yaml": example("Cache"),
				"base/kustomization.yaml": "resources: [all.yaml, xr.yaml]\n",
				"prod/kustomization.yaml": "patchesStrategicMerge: [c.yaml]\npatches: [{path: xr.yaml}]\n",
				"prod/c.yaml":             composition("a", "Other", ""), "prod/xr.yaml": example("Cache"),
			},
			want: map[string]string{"a": "base/all.yaml base/xr.yaml?"},
		},
		"only the kinds that are mentioned": {
			files: map[string]string{
				"shop.yaml":  composition("shop", "Shop", "resources: [{base: {apiVersion: acme.io/v1, kind: Cache}}, {base: {apiVersion: dns.io/v1, kind: Zone}}]"),
				"cache.yaml": xrd("Cache"), "queue.yaml": xrd("Queue"),
				"third/zone.yaml": fmt.Sprintf(crd, "dns.io", "Zone"), "third/key.yaml": fmt.Sprintf(crd, "kms.io", "Key"),
			},
			want: map[string]string{"shop": "cache.yaml shop.yaml third/zone.yaml", "caches.acme.io": "cache.yaml", "queues.acme.io": "queue.yaml"},
		},
		"a CUE module's own Composition": {
			files: map[string]string{"all.yaml": xrd("Cache") + "---\n" + composition("a", "Cache", "pipeline: [{input: {apiVersion: cuefn.meigma.io/v1beta1}}]")},
			want:  map[string]string{},
		},
		"templates": {
			files: map[string]string{"a.yaml": composition("{{ name }}", "Cache", ""), "b.yaml": composition("a", `"${KIND}"`, "")},
			want:  map[string]string{"a.yaml": "a.yaml b.yaml"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := describe(t, c.files); !maps.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestPackedSourcesMoveWithTheirFolder(t *testing.T) {
	at := func(root string) manifests.Sources {
		return manifests.Sources{Root: root, XRD: &manifests.Ref{File: filepath.Join(root, "xrd.yaml"), Index: 2}, CRDs: []string{filepath.Join(root, "a", "crd.yaml")}}
	}
	from, to := t.TempDir(), t.TempDir()
	sources := at(from)
	if got := sources.Pack(filepath.Join(from, "a")).Unpack(filepath.Join(to, "a")); !reflect.DeepEqual(got, at(to)) {
		t.Errorf("got %+v, want %+v", got, at(to))
	}
	if !reflect.DeepEqual(sources, at(from)) {
		t.Errorf("packing changed the sources to %+v", sources)
	}
}

func FuzzIndex(f *testing.F) {
	f.Add(xrd("Cache") + "---\n" + composition("a", "Cache", "pipeline: [{functionRef: {name: x}}, 3]") + "---\n" + example("Cache"))
	f.Add("apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nspec: [{{")
	f.Fuzz(func(t *testing.T, text string) {
		root := testtree.New(t, map[string]string{"a.yaml": text, "kustomization.yaml": text})
		var reader manifests.Reader
		for _, api := range manifests.New(root, skipNothing).APIs() {
			for _, ref := range []*manifests.Ref{api.Composition, api.XRD} {
				if ref == nil {
					continue
				}
				if _, err := reader.Read(*ref); err != nil {
					t.Errorf("%+v cannot be read back: %v", ref, err)
				}
			}
		}
	})
}

func BenchmarkIndexAmong30000Files(b *testing.B) {
	files := map[string]string{"apis/all.yaml": xrd("Cache") + "---\n" + composition("a", "Cache", "")}
	for i := range 30000 {
		files[fmt.Sprintf("apps/%d/%d.yaml", i/30, i)] = "apiVersion: apps/v1\nkind: Deployment\n" + strings.Repeat("# some more text\n", 60)
	}
	root := testtree.New(b, files)
	for b.Loop() {
		if len(manifests.New(root, skipNothing).APIs()) != 1 {
			b.Fatal("the Composition was not found")
		}
	}
}
