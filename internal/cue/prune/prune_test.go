package prune_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/load"

	"github.com/cuegate/cuegate/internal/cue/prune"
	"github.com/cuegate/cuegate/internal/data/source"
)

func TestOnlyUnreachableDefinitionsAreDropped(t *testing.T) {
	dir := t.TempDir()
	files := map[string]string{
		"cue.mod/module.cue": `module: "example.com/m@v0", language: version: "v0.16.0"`,
		"m.cue": `package m
			import ("example.org/a", "example.org/whole", "example.com/m/own")
			_copy: whole
			#Spare: a.#ForSpare
			result: [a.#Used, _copy.#Late, a.plain, own.#Mine]`,
		"own/own.cue": "package own\n#Mine: 4\n#AlsoMine: 5",
		"cue.mod/pkg/example.org/a/one.cue": `package a
			import other "example.org/b"
			#Used: {x: #Next, y: other.#Far}
			#Unused: other.#OnlyForUnused
			#ForSpare: 1
			plain: _#ForPlain`,
		"cue.mod/pkg/example.org/a/two.cue":       "package a\n#Next: 1\n#Used: z: 2\n_#ForPlain: 3\n_#Hidden: 0",
		"cue.mod/pkg/example.org/b/b.cue":         "package b\n#Far: 2\n#OnlyForUnused: 0",
		"cue.mod/pkg/example.org/whole/whole.cue": "package whole\n#Late: 2",
	}
	for name, text := range files {
		if err := source.WriteFile(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("CUE_REGISTRY", "none")
	root := load.Instances([]string{"."}, &load.Config{Dir: dir})[0]
	prune.Imports(root, func(file string) bool { return !strings.Contains(file, "cue.mod") })

	var kept []string
	for _, instance := range root.Dependencies() {
		for _, file := range instance.Files {
			for _, decl := range file.Decls {
				if field, ok := decl.(*ast.Field); ok {
					kept = append(kept, fmt.Sprint(field.Label))
				}
			}
		}
	}
	slices.Sort(kept)
	want := "#AlsoMine #Far #ForSpare #Late #Mine #Next #Used #Used _#ForPlain plain"
	if got := strings.Join(kept, " "); got != want {
		t.Errorf("kept %s, want %s", got, want)
	}
	var result any
	if err := cuecontext.New().BuildInstance(root).LookupPath(cue.ParsePath("result")).Decode(&result); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(result); got != "[map[x:1 y:2 z:2] 2 3 4]" {
		t.Errorf("the pruned module gives %s", got)
	}
}
