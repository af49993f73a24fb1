package bundle

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/renderer/bundle/stdlib"
)

// example returns the example bundle's text, and a function that converts any text with its stdlib.
func example(t testing.TB) ([]byte, func([]byte) *Conversion) {
	dir, err := filepath.Abs("../../../examples/postgresql")
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(dir, "servicebundle.yaml")
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	loader := stdlib.NewLoader(oci.New(oci.Options{Offline: true}))
	return text, func(text []byte) *Conversion {
		return parse(yamlfile.Text{File: file, Data: text}).Convert(context.Background(), loader, Options{Stdlib: filepath.Join(dir, "stdlib")})
	}
}

func written(t *testing.T, c *Conversion) []byte {
	t.Helper()
	if c.Package == nil {
		t.Fatalf("no package: %v", c.Problems)
	}
	files, err := c.Package.Files()
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(files[0].Data, files[1].Data, files[2].Data)
}

// holds is what is true of any input: it gives a package or an error, each problem has a line, and a second run agrees.
func holds(t *testing.T, convert func([]byte) *Conversion, text []byte) {
	t.Helper()
	c, again := convert(text), convert(text)
	if (c.Package == nil) != (c.Err() != nil) {
		t.Fatalf("package %v, error %v, for:\n%s", c.Package != nil, c.Err(), text)
	}
	for _, p := range c.XRDProblems() {
		if p.Place.Line == 0 || strings.Contains(p.Message, "#API") {
			t.Fatalf("%q is not about a line of:\n%s", p.Message, text)
		}
	}
	for _, p := range c.Problems {
		if p.Place.Line == 0 {
			t.Fatalf("%q has no line, in:\n%s", p.Message, text)
		}
	}
	if fmt.Sprint(c.Problems) != fmt.Sprint(again.Problems) || c.Package != nil && !bytes.Equal(written(t, c), written(t, again)) {
		t.Fatalf("two runs differ on:\n%s", text)
	}
}

func TestAnyValueAnywhere(t *testing.T) {
	text, convert := example(t)
	odd := []any{nil, "", "x", ".", "{{ $xr.a[ }}", ".spec[0]", int64(1), true, []any{}, []any{nil}, map[string]any{}, map[string]any{"kind": nil}}
	read := func() any {
		doc, err := yamlfile.Text{Data: text}.Object()
		if err != nil {
			t.Fatal(err)
		}
		return doc.Value
	}
	random := rand.New(rand.NewPCG(1, 1))
	fieldpath.Walk(read(), func(at fieldpath.Path, _ any) bool {
		for i := 0; i < 2 && len(at) > 0; i++ {
			changed, err := put(read(), at, func(any) any { return odd[random.IntN(len(odd))] })
			if err != nil {
				t.Fatal(err)
			}
			holds(t, convert, []byte(jsontext.Compact(changed)))
		}
		return true
	})
}

func FuzzConvert(f *testing.F) {
	text, convert := example(f)
	f.Add(text)
	f.Add([]byte(`{meta: {name: a}, claim: {kind: A, simpleSchema: {a: {b: "[]float | default=[1]"}}}, pipeline: [kind: provisioning],
renderer: {type: plain_manifests, templates: {a: {apiVersion: v1, kind: A}}, valueMapping: [{claimPath: .spec, target: "a[0]"}]}}`))
	f.Fuzz(func(t *testing.T, text []byte) { holds(t, convert, text) })
}

func TestWhatWouldBeMisreadIsRejected(t *testing.T) {
	text, convert := example(t)
	for value, want := range map[string]string{
		`1.10`:                              "reads as the number 1.1",
		`[16.0]`:                            "reads as the number 16",
		`12345e6`:                           "reads as the number",
		`"{{ $xr.metadata.name | upper }}"`: "not understood",
		`"{{- $xr.metadata.name }}"`:        "not understood",
		`"{{ .xr.metadata.name }}"`:         "not understood",
		`"{{ $xr.metadata.name }"`:          "not understood",
		`{"{{ $xr.metadata.name }}": a}`:    "not understood",

		`["1.10", 1.5, 100, 1e3, "{{ $labels.pod }} {{ .Release.Name }} {{ $xr.metadata.name }}"]`: "",
	} {
		err := convert(bytes.Replace(text, []byte("  values:\n"), []byte("  values:\n    tag: "+value+"\n"), 1)).Err()
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", value, err, want)
		}
	}
}

func TestWriteReplacesOnlyItsOwnFiles(t *testing.T) {
	text, convert := example(t)
	pkg := convert(text).Package
	dir := t.TempDir()
	for range 2 {
		if _, err := pkg.Write(dir); err != nil {
			t.Fatal(err)
		}
	}
	const theirs = "kind: Configuration # by hand\n"
	if err := errors.Join(os.WriteFile(filepath.Join(dir, metaFile), []byte(theirs), 0o644), os.Remove(filepath.Join(dir, xrdFile))); err != nil {
		t.Fatal(err)
	}
	written, err := pkg.Write(dir)
	kept, _ := os.ReadFile(filepath.Join(dir, metaFile))
	if err == nil || len(written) > 0 || string(kept) != theirs {
		t.Errorf("wrote %v (%v), and left %q", written, err, kept)
	}
}

// kro lists required fields in the order of a Go map.
func TestRequiredFieldsAreSorted(t *testing.T) {
	text, convert := example(t)
	var fields strings.Builder
	for _, name := range strings.Fields("a b c d e f g h") {
		fmt.Fprintf(&fields, "    %s: string | required=true\n    in%[1]s: {p: string | required=true, q: string | required=true}\n", name)
	}
	holds(t, convert, bytes.Replace(text, []byte("  simpleSchema:\n"), []byte("  simpleSchema:\n"+fields.String()), 1))
}

func TestKCL(t *testing.T) {
	path := fieldpath.New("spec", "parameters", "size", "cpu")
	const read = "oxr?.spec?.parameters?.size?.cpu"
	for want, value := range map[string]any{
		`{"a.b": [None, True, 1, 0.5], "c": {}}`: map[string]any{"a.b": []any{nil, true, int64(1), 0.5}, "c": map[string]any{}},
		`"<\"\\\n"`:                              "<\"\\\n",
		`("$" + "{HOME} $1")`:                    "${HOME} $1",
		`oxr.spec["type"]["a-b"]`:                Field{Path: fieldpath.New("spec", "type", "a-b"), Always: true},
		`("is " + str(oxr.spec.on).lower())`:     Text{"is ", Field{Path: fieldpath.New("spec", "on"), Type: "boolean", Always: true}},

		`(` + read + ` if ` + read + ` not in [None, Undefined] else Undefined)`: Field{Path: path},
		`((` + read + ` if ` + read + ` not in [None, Undefined] else ""))`:      Text{Field{Path: path, Type: "string"}},
		`(` + read + ` if ` + read + ` not in [None, Undefined] else ("2" if oxr.spec.parameters.plan == "large" else False))`: Field{
			Path: path, ByPlan: map[string]string{"large": "2"}, Static: false, HasStatic: true,
		},
	} {
		if got := kcl(value); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestReferences(t *testing.T) {
	text, convert := example(t)
	c := convert(bytes.Replace(text, []byte(`"5432"`), []byte(`"{{ $xr.metadata.name }} {$slapperRef: meta.name}"`), 1))
	for input, want := range map[string]string{
		`{$slapperRef: renderer.spec.chart}`:                           `"cluster"`,
		`{$slapperRef: renderer.type}`:                                 `"helm"`,
		`{$slapperRef: plans.medium}`:                                  `{"cpu":"1","disk":"50Gi","memory":"4Gi"}`,
		`"{$slapperRef: meta.name}-{ $slapperRef:claim.shortNames }"`:  `"postgresql-[\"xpg\"]"`,
		`{$slapperRef: renderer.spec.version.kcl}`:                     `"\"0.3.1\""`,
		`{$slapperRef: credentials.valueMapping.ABSENT}`:               `null`,
		`{$slapperRef: credentials.valueMapping.PGDATABASE.value.kcl}`: `"oxr.spec.parameters.service.database"`,
		`{$slapperRef: credentials.valueMapping.PGPORT.value.kcl}`:     `"\"{{ $xr.metadata.name }} {$slapperRef: meta.name}\""`,
	} {
		doc, err := yamlfile.Text{Data: []byte("value: " + input)}.Object()
		if err != nil {
			t.Fatal(err)
		}
		if got, ok := c.substitute(c.Pipeline[0], doc); !ok || jsontext.Compact(got["value"]) != want {
			t.Errorf("%s: got %s, want %s", input, jsontext.Compact(got["value"]), want)
		}
	}
}

func TestLinkOutOfTheStdlib(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../../examples/postgresql")); err != nil {
		t.Fatal(err)
	}
	input := filepath.Join(dir, "stdlib", "steps", "helm.yaml")
	if err := errors.Join(os.Rename(input, filepath.Join(dir, "helm.yaml")), os.Symlink("../../helm.yaml", input)); err != nil {
		t.Fatal(err)
	}
	if c := Read(filepath.Join(dir, "servicebundle.yaml")).Convert(t.Context(), stdlib.NewLoader(nil), Options{}); !c.Has(BadStdlib) {
		t.Errorf("the link was followed: %v", c.Problems)
	}
}

func BenchmarkConvert(b *testing.B) {
	text, convert := example(b)
	for _, n := range []int{100, 1000, 10000} {
		var fields, mappings strings.Builder
		for i := range n {
			fmt.Fprintf(&fields, "    f%d: string\n", i)
			fmt.Fprintf(&mappings, "    - {claimPath: .spec.parameters.service.f%d, target: v%[1]d}\n", i)
		}
		large := []byte(strings.NewReplacer("  simpleSchema:\n", "  simpleSchema:\n"+fields.String(),
			"  valueMapping:\n    - ", "  valueMapping:\n"+mappings.String()+"    - ").Replace(string(text)))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if err := convert(large).Err(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
