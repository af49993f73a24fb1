package publish

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func storedRecord(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/record-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Registries hold records of this form for ever. Add a file for a new version, and never edit this one.
func TestVersion1StillOpens(t *testing.T) {
	stored := storedRecord(t)
	record, err := ParseRecord([]byte(stored))
	if err != nil {
		t.Fatal(err)
	}
	if got := record.Module.Dependencies[0].Pinned(); got != "registry.example/libraries/example.com/words@sha256:"+strings.Repeat("2", 64) {
		t.Errorf("the dependency is %s", got)
	}
	written, err := json.MarshalIndent(record, "", "  ")
	if diff := cmp.Diff(stored, string(written)+"\n"); err != nil || diff != "" {
		t.Errorf("it is no longer written as it was: %v\n%s", err, diff)
	}
	if _, err := ParseRecord([]byte(strings.Replace(stored, `"source"`, `"later": true, "source"`, 1))); err != nil {
		t.Errorf("a field that was added later: %v", err)
	}
}

func TestMalformedRecord(t *testing.T) {
	stored := storedRecord(t)
	for text, want := range map[string]string{
		`{"version": 2, "module": []}`: "upgrade it",
		`{}`:                           "no version",
		`{"version": 1}`:               "malformed",
		stored[:100]:                   "malformed",
		strings.Replace(stored, "sha256:2222", "sha256:", 1):  "malformed",
		strings.Replace(stored, `"function"`, `"another"`, 1): "malformed",
	} {
		if _, err := ParseRecord([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestPinned(t *testing.T) {
	for ref, want := range map[string]string{
		"127.0.0.1:5000/fn:v1":          "127.0.0.1:5000/fn@new",
		"127.0.0.1:5000/fn@sha256:0":    "127.0.0.1:5000/fn@new",
		"127.0.0.1:5000/fn:v1@sha256:0": "127.0.0.1:5000/fn@new",
		"":                              "",
	} {
		if got := (Artifact{Ref: ref, Digest: "new"}).Pinned(); got != want {
			t.Errorf("%q gives %q, want %q", ref, got, want)
		}
	}
}

func FuzzParseRecord(f *testing.F) {
	f.Add([]byte(storedRecord(f)))
	f.Fuzz(func(t *testing.T, data []byte) {
		record, err := ParseRecord(data)
		if err != nil {
			return
		}
		written, err := json.Marshal(record)
		if err == nil {
			_, err = ParseRecord(written)
		}
		if err != nil {
			t.Errorf("a record that was read cannot be stored: %v", err)
		}
	})
}
