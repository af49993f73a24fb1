package fieldpath

import (
	"slices"
	"testing"
)

func FuzzParseReadsWhatStringPrints(f *testing.F) {
	f.Add("spec", "a.b/c", uint8(0))
	f.Add(`"]`, "", uint8(12))
	f.Fuzz(func(t *testing.T, first, second string, index uint8) {
		path := New(first).Index(int(index)).Key(second, "name")
		if got := Parse(path.String()); !slices.Equal(got, path) {
			t.Errorf("%s is read as %s", path, got)
		}
		Parse(first)
	})
}
