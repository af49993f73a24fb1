package crds

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

var widget = schema.GroupKind{Group: "example.org", Kind: "Widget"}

// definition is a CRD with some fields, described at a provider's length.
func definition(kind string, fields int) string {
	var text strings.Builder
	fmt.Fprintf(&text, `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: %[2]ss.example.org
spec:
  group: example.org
  scope: Namespaced
  names:
    kind: %[1]s
    plural: %[2]ss
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          kind:
            type: string
`, kind, strings.ToLower(kind))
	for i := range fields {
		fmt.Fprintf(&text, "          field%d:\n            type: string\n            description: %s\n", i, strings.Repeat("The kind of group that it is in. ", 4))
	}
	return text.String()
}

func write(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func library(cache string) *Library {
	return NewLibrary(oci.New(oci.Options{CacheDir: cache, Offline: true}))
}

func TestFindReadsFilesAsTheyAreSaved(t *testing.T) {
	plain := definition("Widget", 0)
	asJSON, err := yaml.YAMLToJSON([]byte(plain))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"CRLF and a BOM": "\ufeff" + strings.ReplaceAll("---\n"+definition("Gadget", 0)+"---\n"+plain, "\n", "\r\n"),
		"a stream":       "# comment\n--- # one\n---\n" + definition("Gadget", 0) + "...\n---\n" + plain + "---",
		"quoted":         strings.NewReplacer("kind: Widget", `"kind" : 'Widget'`, "group: ", "group : ").Replace(plain),
		"folded":         strings.Replace(plain, "group: ", "group: # of the API\n    ", 1),
		"an alias":       strings.NewReplacer("metadata:\n", "metadata:\n  labels: {api: &api example.org}\n", "group: example.org", "group: *api").Replace(plain),
		"JSON":           string(asJSON),
		"kubectl get":    "apiVersion: v1\nkind: List\nitems:\n- " + strings.ReplaceAll(plain+"status: {storedVersions: [v1]}", "\n", "\n  "),
		"the API's list": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinitionList\nitems:\n- " + strings.ReplaceAll(plain[strings.Index(plain, "metadata:"):], "\n", "\n  "),
		"JSON escapes":   strings.Replace(string(asJSON), `"type":"string"`, `"type":"string","description":"a\/b \ud83d\ude00"`, 1),
		"annotations":    strings.Replace(plain, "type: string", "{type: string, readOnly: true, x-descriptors: [a], default: {b: c}}", 1),
		"beside a use":   "{apiVersion: example.org/v1, kind: Widget, spec: {group: example.org}}\n---\n" + plain,
	} {
		dir := t.TempDir()
		write(t, dir, "crds.YAML", text)
		found, err := library(t.TempDir()).Find(dir, widget)
		if err != nil || found == nil || found.CRD.Spec.Names.Plural != "widgets" {
			t.Errorf("%s: got %v, %v", name, found, err)
		}
	}
}

func TestFindNamesTheLineOfAFault(t *testing.T) {
	for want, text := range map[string]string{
		"crds.yaml:9: invalid YAML": "---\n---\n" + strings.Replace(definition("Widget", 0), "scope: Namespaced", "scope: a: b", 1),
		`crds.yaml:20:60: Kubernetes has no keyword "maxLenght" here; did you mean "maxLength"?`: strings.Replace(definition("Widget", 0), "type: string", "{type: array, items: {type: string, maxLenght: 3}}", 1),
		`did you mean "x-kubernetes-validations"?`:                                               strings.Replace(definition("Widget", 0), "type: string", "{type: string, x-kubernetes-validation: []}", 1),
		`crds.yaml:13:13: Kubernetes has no keyword "Served"`:                                    strings.Replace(definition("Widget", 0), "served:", "Served:", 1),
		"crds.yaml:1: this CRD is":                                                               strings.Replace(definition("Widget", 0), "k8s.io/v1", "k8s.io/v1beta1", 1),
	} {
		file := write(t, t.TempDir(), "crds.yaml", text)
		if _, err := library(t.TempDir()).Find(file, widget); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if found, err := library(t.TempDir()).Find(file, schema.GroupKind{Group: "example.org", Kind: "Other"}); found != nil || err != nil {
			t.Errorf("a kind that the file does not hold gives %v, %v", found, err)
		}
	}
}

func TestTheCachedIndexFollowsTheFiles(t *testing.T) {
	dir, cache := t.TempDir(), t.TempDir()
	write(t, dir, "large.yaml", definition("Large", minCached/150))
	expect := func(when string, want bool) {
		t.Helper()
		if found, err := library(cache).Find(dir, widget); err != nil || (found != nil) != want {
			t.Errorf("%s: got %v, %v", when, found, err)
		}
	}
	write(t, dir, "a.yaml", definition("Sprocket", 0))
	expect("at first", false)
	store, err := library(cache).client.Cache()
	indexes, _ := filepath.Glob(store.Path("crd-index/*"))
	if len(indexes) != 1 {
		t.Fatalf("no index was cached: %v", err)
	}
	file := write(t, dir, "a.yaml", definition("Widget", 0))
	expect("after an edit", true)
	write(t, filepath.Dir(indexes[0]), filepath.Base(indexes[0]), "{damaged")
	expect("with a damaged index", true)
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	expect("after a deletion", false)
}

func TestSaveReplacesOnlyItsOwnFiles(t *testing.T) {
	found, err := parse([]byte(definition("Widget", 1)+"  conversion: {strategy: Webhook}\nstatus: {storedVersions: [v1]}\n"), Definition{}.Place)
	if err != nil {
		t.Fatal(err)
	}
	crd, dir := found[0].CRD, filepath.Join(t.TempDir(), "crds")
	expect := func(want Saved) string {
		t.Helper()
		file, got, err := library(t.TempDir()).Save(dir, crd)
		if got != want || err != nil {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
		return file
	}
	file := expect(Written)
	if data, _ := os.ReadFile(file); !bytes.Contains(data, []byte("field0")) || bytes.Contains(data, []byte("Webhook")) || bytes.Contains(data, []byte("storedVersions")) {
		t.Errorf("saved\n%s", data)
	}
	expect(Unchanged)
	crd.Spec.Versions[0].Name = "v2"
	expect(Written)
	write(t, dir, filepath.Base(file), definition("Widget", 0))
	expect(Kept)
	if err := os.Rename(file, filepath.Join(dir, "all.yaml")); err != nil {
		t.Fatal(err)
	}
	expect(Kept)

	crd.Spec.Names.Plural = "../widgets"
	if _, _, err := library(t.TempDir()).Save(dir, crd); err == nil {
		t.Error("a name that leaves the folder was saved")
	}
}

func FuzzDocuments(f *testing.F) {
	f.Add(definition("Widget", 1) + "---\n--- # a\nkind: List\nitems: [{kind: CompositeResourceDefinition}]")
	f.Fuzz(func(t *testing.T, text string) {
		var joined []byte
		for line, document := range documents([]byte(text)) {
			if want := bytes.Count(joined, []byte("\n")) + 1; line != want {
				t.Errorf("a document starts on line %d, not %d", want, line)
			}
			joined = append(joined, document...)
			yamlfile.WordsAfter(document, "kind")
			_, _ = parse(document, Definition{}.Place)
		}
		if string(joined) != text {
			t.Errorf("the documents add up to %q", joined)
		}
	})
}

// BenchmarkFind looks for one kind among 2,000 files of 100 MB in all.
func BenchmarkFind(b *testing.B) {
	dir := b.TempDir()
	for i := range 2000 {
		write(b, dir, fmt.Sprint(i, ".yaml"), definition(fmt.Sprint("Kind", i), 250))
	}
	shared := b.TempDir()
	for _, c := range []struct {
		name  string
		cache func() string
	}{{"cold", b.TempDir}, {"cached", func() string { return shared }}} {
		b.Run(c.name, func(b *testing.B) {
			find := func() {
				if found, err := library(c.cache()).Find(dir, schema.GroupKind{Group: "example.org", Kind: "Kind999"}); found == nil {
					b.Fatal(err)
				}
			}
			find()
			for b.Loop() {
				find()
			}
		})
	}
}
