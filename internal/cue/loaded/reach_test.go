package loaded

import (
	"path/filepath"
	"testing"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/testing/testtree"
)

func FuzzSurvey(f *testing.F) {
	f.Add("package app\nimport \"example.com/app/names\"\nimport \"example.com/app/../..\"\nkind: \"X\\(names.#Kind)\" + \"s\"\n")
	f.Add("@extern(embed)\npackage app\na: _ @embed(file=\"../a.json\")\nb: _ @embed(glob=\"*/*.cue\", type=text)\n")
	root := testtree.New(f, map[string]string{
		".git/HEAD":          "",
		"cue.mod/module.cue": "module: \"example.com/app\"\nlanguage: version: \"v0.16.0\"\n",
		"names/names.cue":    "package names\n#Kind: \"App\"\n",
	})
	f.Fuzz(func(t *testing.T, text string) {
		readSpelling([]byte(text))
		testtree.Write(t, root, map[string]string{"api.cue": text})
		for _, input := range Survey(root).Inputs {
			if !source.Within(filepath.Clean(input.Path), root) {
				t.Errorf("%s was read, which is outside the module", input.Path)
			}
		}
	})
}
