package rules_test

import (
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

// Offline and with an empty cache, a step that is allowed gets as far as asking for its image.
func TestWhoMayAllowAFunction(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	without := repo.Commit(map[string]string{"servicebundle.yaml": `meta: {name: cache}
claim: {kind: Cache}
pipeline:
  - {kind: custom, function: {name: "registry.example/team/function-own:v1.0.0"}}
`})
	with := repo.Commit(map[string]string{".cuegate.yaml": "functions: {images: [registry.example/team/*]}\n"})
	repo.Write(map[string]string{"README.md": "a change"})

	const allowed, refused = "is not run: ", "to the base branch's .cuegate.yaml"
	for name, test := range map[string]struct {
		options lint.Options
		want    string
	}{
		"the settings, with no base": {lint.Options{}, allowed},
		"the base":                   {lint.Options{Base: with}, allowed},
		"a flag":                     {lint.Options{Base: without, AllowFunctions: []string{"registry.example/**"}}, allowed},
		"not the change":             {lint.Options{Base: without, AcceptBreaking: true}, refused},
		"not a change with no base":  {lint.Options{Unreviewed: true}, refused},
	} {
		options := test.options
		options.Paths = []string{repo.Dir}
		options.Offline = true
		options.CacheDir = t.TempDir()
		report, err := rules.Check(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		var notices []string
		for _, f := range report.Findings {
			if f.Rule == "pipeline/unchecked" {
				notices = append(notices, f.Message+"; "+f.Remedy)
			}
		}
		if len(notices) != 1 || !strings.Contains(notices[0], test.want) {
			t.Errorf("%s: the notices are %q", name, notices)
		}
	}
}
