package rules_test

import (
	"testing"

	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

func TestReviewCoversEachAPIThatUsesAChangedPackage(t *testing.T) {
	const words = "package words\n\nGreeting: \"hello\"\n"
	alone := releasetest.Platform.With(releasetest.Files{"apis/herald/greeting.cue": "package herald\n\n_greeting: \"hello\"\n"})
	replaced := alone.Replacing("apis/greeter/greeting.cue", "example.com/platform/shared/words", "example.com/words@v0").With(releasetest.Files{
		"cue.mod/module.cue":           "module: \"example.com/platform@v0\"\nlanguage: version: \"v0.17.0\"\ndeps: \"example.com/words@v0\": v: \"v0.1.0\"\n",
		"cue.mod/local-module.cue":     "deps: \"example.com/words@v0\": replaceWith: \"./lib/words\"\n",
		"lib/words/cue.mod/module.cue": releasetest.Words["cue.mod/module.cue"],
		"lib/words/words.cue":          words,
	})
	for name, c := range map[string]struct {
		files releasetest.Files
		path  string
		want  []string
	}{
		"shared by both": {releasetest.Platform, "shared/words/words.cue", []string{"apis/greeter changed patch", "apis/herald changed patch"}},
		"used by one":    {alone, "shared/words/words.cue", []string{"apis/greeter changed patch"}},
		"replaced":       {replaced, "lib/words/words.cue", []string{"apis/greeter changed patch"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			repo.Commit(c.files)
			repo.Write(c.files.Replacing(c.path, "hello", "ahoy"))
			wantReview(t, repo.Dir, lint.Options{Base: "HEAD", Changed: true}, ".", c.want...)
		})
	}
}

func TestTheCloudExampleHasNoFinding(t *testing.T) {
	t.Parallel()
	report, err := rules.Check(t.Context(), lint.Options{Paths: []string{"../../examples/cloud"}, Offline: true, CacheDir: t.TempDir()})
	if err != nil || len(report.Modules) != 3 {
		t.Fatalf("%+v: %v", report, err)
	}
	for _, f := range report.Findings {
		t.Errorf("%s: %s [%s]", f.Place, f.Message, f.Rule)
	}
}
