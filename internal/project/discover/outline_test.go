package discover

import (
	"testing"

	"github.com/cuegate/cuegate/internal/testing/testtree"
)

func FuzzOutline(f *testing.F) {
	f.Add("import \"strings\"\n#API: X={kind: \"App\", plural: \"apps\"} & {shortNames: [\"a\", X.kind]}\nif true {out: {}}\n")
	f.Add("#API: ({kind: \"App\", plural: \"apps\"})\n#Spec: {")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		testtree.Write(t, dir, map[string]string{"api.cue": text})
		if names, spelled := ReadOutline(dir).Names(); spelled && names.Kind == "" {
			t.Errorf("%+v has no kind", names)
		}
	})
}
