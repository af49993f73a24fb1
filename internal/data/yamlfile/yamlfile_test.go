package yamlfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	kubeyaml "sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

func read(text string) (*Document, error) { return Text{File: "f", Data: []byte(text)}.Object() }

func TestValues(t *testing.T) {
	for text, want := range map[string]any{
		"a: yes": true, `a: "yes"`: "yes", "a: !!str 010": "010", "a: 1.0": int64(1), "a: 1.5": 1.5, "a: 1e3": int64(1000), "a: 0x10": int64(16),
		"a: 2024-01-01": "2024-01-01", "a: 12:30": "12:30", "a:": nil, "---\n# c\na: 1\n---\n": int64(1), "a: 9007199254740993": int64(9007199254740993),
		"a: {defaultMode: 0644}": map[string]any{"defaultMode": int64(0o644)}, "a: {80: b}": map[string]any{"80": "b"},
		"b: &b {c: 1, d: 2}\na: {<<: *b, d: 3}": map[string]any{"c": int64(1), "d": int64(3)},
	} {
		if doc, err := read(text); err != nil || !reflect.DeepEqual(doc.Map()["a"], want) {
			t.Errorf("%q: got %#v, %v", text, doc, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for _, c := range []struct {
		text    string
		line    int
		message string
	}{
		{"a: 1\na: 2", 2, "appears twice"},
		{"a: 1\nno: 2", 2, "reads the key no as false"},
		{"1.10: a", 1, "reads the key 1.10 as 1.1"},
		{"a: 0123", 1, "leading zero"},
		{"a: .inf", 1, "no infinity"},
		{"a: 1\n---\nb: 2", 3, "a second YAML document"},
		{"a:\n  b: 1\n  c: 2\n d: 3\ne: 4", 4, "check the indentation"},
		{"a: 1\nb:\u00a02\n", 2, "no-break space"},
		{"a:\u00a01\nb: 2\n", 1, "no-break space"},
		{"```yaml\na: 1\n```\n", 1, "code fence"},
		{"// note\n{\"a\": 1}\n", 1, "starts with #"},
		{"a:\n\tb: 1", 2, "with a tab"},
		{"a: 1\nb: 2\nc: *swordfish\nd: 4", 3, "put it in quotes"},
		{"a: 1\nb: !!int swordfish", 2, "not a valid !!int"},
		{"{\"a\": 1}\n{\"a\": 2}\n", 2, "a second YAML document"},
		{"a: &a {b: *a}", 1, "limit of 200 levels"},
		{"a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), 1, "limit of 200 levels"},
		{bomb, 6, "limit of 16 MiB"},
		{"a: &a " + strings.Repeat("x", 1<<16) + "\nb: [" + strings.Repeat("*a, ", 300) + "]", 2, "limit of 16 MiB"},
	} {
		_, err := read(c.text)
		placed, ok := errors.AsType[*source.Error](err)
		if !ok || placed.Place.Line != c.line || !strings.Contains(placed.Message, c.message) || strings.Contains(placed.Message, "swordfish") {
			t.Errorf("%.40q: got %v, want line %d with %q", c.text, err, c.line, c.message)
		}
	}
}

func TestPlacesCountFromTheFile(t *testing.T) {
	doc, err := Text{File: "f", Offset: 10, Data: []byte("a:\n  b:\n  - x\n  - c: 12\n")}.Object()
	if err != nil {
		t.Fatal(err)
	}
	item := fieldpath.New("a", "b").Index(1)
	for want, got := range map[string]source.Place{"f:14:8": doc.Place(item.Key("c")), "f:14:5": doc.KeyPlace(item.Key("c")), "f:11:1": doc.Place(fieldpath.New("a", "none"))} {
		if got.String() != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// agrees fails where a text that we read has another value for kubectl's reader.
func agrees(t *testing.T, text string) (compared bool) {
	doc, err := read(text)
	if _, placed := errors.AsType[*source.Error](err); err != nil && !placed {
		t.Fatalf("%q: %v has no place", text, err)
	}
	var theirs, ours any
	if doc == nil || kubeyaml.Unmarshal([]byte(text), &theirs) != nil || theirs == nil {
		return false
	}
	data, err := json.Marshal(doc.Value)
	if err = errors.Join(err, json.Unmarshal(data, &ours)); err != nil || !reflect.DeepEqual(ours, theirs) {
		t.Fatalf("%q: we read %#v, and kubectl %#v (%v)", text, ours, theirs, err)
	}
	return true
}

func TestAgreesWithKubectl(t *testing.T) {
	words := strings.Fields(`a b c yes No ON y ~ null true 0 -0 +1 007 08 0o7 0x1F 0b11 1_000 1.0 1.10 .5 1e3 1E+3 1e400 12:30 2024-01-01 2024-01-01T00:00:00Z "no" '1' = é 1Gi 9223372036854775808 [] {}`)
	r, compared := rand.New(rand.NewPCG(3, 4)), 0
	word := func() string { return words[r.IntN(len(words))] }
	for range 3000 {
		if agrees(t, fmt.Sprintf("%s: %s\nlist:\n- %s\nflow: {k: %s}\n", word(), word(), word(), word())) {
			compared++
		}
	}
	if compared < 500 {
		t.Errorf("only %d texts were compared", compared)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"a: [1, yes, 1.5]\nb: {c: 'd'}\n", "a: &x {b: 1}\nc: {<<: *x}\n", "a: |\n  b\n---\n", `{"kind": "List", "items": [{}]}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		docs, _ := Text{File: "f", Data: []byte(text)}.Documents()
		for _, doc := range docs {
			fieldpath.Walk(doc.Value, func(at fieldpath.Path, _ any) bool {
				if place := doc.Place(at); place.Line < 1 {
					t.Fatalf("%s has no line", at)
				}
				return len(at) < 4
			})
		}
		// Kubectl's older parser ends plain scalars and applies tags in its own way.
		if !strings.ContainsAny(text, "!?") {
			agrees(t, text)
		}
	})
}

func TestColumnsCountBytes(t *testing.T) {
	const line = "{café: größe, n1: 7}"
	doc, err := Text{File: "f", Data: []byte("---\n" + line)}.Object()
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{"café": "größe", "n1": "7"} {
		if at := doc.Place(fieldpath.New(key)); line[at.Column-1:at.EndColumn-1] != want {
			t.Errorf("%s is placed at %+v", key, at)
		}
	}
}

func TestJSONIsReadAsJSON(t *testing.T) {
	pieces := []string{`\/`, `\ud83d\ude00`, `\ud83d`, `\u0000`, `\\`, `\"`, "\u0085", "\u2028", "\x7f", "é", " ", "#", ": ", "yes", strings.Repeat("k", 1100)}
	gaps := []string{"", " ", "\t", "\n", "\n\t"}
	r := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		text := func() string { return `"` + pieces[r.IntN(len(pieces))] + pieces[r.IntN(len(pieces))] + `"` }
		gap := func() string { return gaps[r.IntN(len(gaps))] }
		written := gap() + "{" + text() + gap() + ":" + gap() + "[" + text() + ",1.5,true,null,{}]," + gap() + `"last":` + gap() + "-7.25}"
		var want any
		if err := json.Unmarshal([]byte(written), &want); err != nil {
			t.Fatal(err)
		}
		doc, err := read(written)
		if err != nil || !reflect.DeepEqual(doc.Value, want) {
			t.Fatalf("%q: got %#v, %v", written, doc, err)
		}
		at := doc.Place(fieldpath.New("last"))
		if got := strings.Split(written, "\n")[at.Line-1][at.Column-1 : at.EndColumn-1]; got != "-7.25" {
			t.Fatalf("%q: %+v holds %q", written, at, got)
		}
	}
}

func TestObjectsOfStreamsAndLists(t *testing.T) {
	for _, text := range []string{
		`{"apiVersion": "v1", "kind": "ConfigMap"}{"apiVersion": "v1", "kind": "ConfigMap"}`,
		`{"apiVersion": "v1", "kind": "ConfigMapList", "items": [{}, {"data": {}}]}`,
	} {
		objects, err := Text{File: "f", Data: []byte(text)}.Objects()
		if err != nil || len(objects) != 2 || objects[1].Map()["kind"] != "ConfigMap" || objects[1].Map()["apiVersion"] != "v1" {
			t.Errorf("%s: got %v, %v", text, objects, err)
		}
	}
}
