package rules_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

func TestAModuleThatLoadsIgnoredFiles(t *testing.T) {
	t.Parallel()
	module := map[string]string{
		"apis/app/use.cue":                            "@extern(embed)\n\npackage app\n\nimport \"lib.example/x\"\n\n_x: x\n\n_all: _ @embed(glob=data/*.json)\n",
		"apis/app/cue.mod/pkg/lib.example/x/x.cue":    "package x\n",
		"apis/app/cue.mod/pkg/lib.example/unused.cue": "package lib\n",
		"apis/app/data/a.json":                        "1",
		"apis/app/data/b.json":                        "2",
	}
	for name, text := range starter {
		module["apis/app/"+name] = text
	}
	for title, c := range map[string]struct {
		patterns, want string
		tracked        bool
	}{
		"library":          {patterns: "bin/\npkg/\n", want: `.gitignore:2: the module loads apis/app/cue.mod/pkg/lib.example/x/x.cue,.* --force apis/app/cue.mod/pkg. `},
		"embedded":         {patterns: "b.json\n", want: `.gitignore:1: the module loads apis/app/data/b.json,`},
		"tracked":          {patterns: "pkg/\n", tracked: true},
		"taken back":       {patterns: "pkg/\n!**/cue.mod/pkg/\n"},
		"not loaded":       {patterns: "unused.cue\n"},
		"the whole module": {patterns: "apis/\n"},
	} {
		t.Run(title, func(t *testing.T) {
			repo := gittest.New(t)
			if c.tracked {
				repo.Commit(module)
			}
			repo.Write(module)
			repo.Write(map[string]string{".gitignore": c.patterns})
			report, err := rules.Check(t.Context(), lint.Options{Paths: []string{filepath.Join(repo.Dir, "apis", "app")}, Search: "none", CacheDir: t.TempDir()})
			if err != nil {
				t.Fatal(err)
			}
			var got string
			for _, f := range report.Findings {
				if f.Rule == "module/ignored" {
					got += fmt.Sprintf("%s:%d: %s %s\n", f.File, f.Line, f.Message, f.Remedy)
				}
			}
			if (got == "") != (c.want == "") || !regexp.MustCompile(c.want).MatchString(got) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
