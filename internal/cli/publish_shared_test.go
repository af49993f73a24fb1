package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
)

const (
	sharedWords   = "shared/words/words.cue"
	greeterAPI    = "apis/greeter/api.cue"
	greeterOutput = "apis/greeter/transform.cue"
)

// packed returns the files that a dry run lists.
func packed(got outcome) []string {
	_, listing, _ := strings.Cut(got.stderr, " files:\n")
	var names []string
	for line := range strings.Lines(listing) {
		if !strings.HasPrefix(line, "  ") {
			break
		}
		names = append(names, strings.TrimSpace(line))
	}
	return names
}

func TestPublishAnAPIOfASharedModule(t *testing.T) {
	s := newReleaseSite(t)
	want := []string{"api.cue", "cue.mod/module.cue", "cue.mod/usr/example.com/platform/" + sharedWords, "greeting.cue", "tests/basic.txtar", "transform.cue"}
	if diff := cmp.Diff(want, packed(s.publish(releasetest.Platform, 0, "apis/greeter/v1.2.3", "--dry-run"))); diff != "" {
		t.Error(diff)
	}
	record := s.record(s.publish(releasetest.Platform, 0, "apis/greeter/v1.2.3", "--format", "json"))
	if record.Module.Name != "example.com/platform/apis/greeter@v1.2.3" {
		t.Errorf("the module is %s", record.Module.Name)
	}
	s.says(s.run(nil, 0, "verify", record.Configuration.Ref).stdout, "ok     xrd\n")
	s.publish(releasetest.Platform, 0, "apis/herald/v0.1.0")
	s.says(s.run(nil, 1, "publish", record.Module.Name, "--registry", s.Host+"/acme").stderr, "publish it from there")

	unrelated := releasetest.Platform.With(releasetest.Files{"shared/other/other.cue": "package other\n\nNew: 1\n"})
	s.says(s.publish(unrelated, 0, "apis/greeter/v1.2.3").stderr, "reused module")
	s.says(s.publish(releasetest.Platform.Replacing(sharedWords, "hello", "ahoy"), 1, "apis/greeter/v1.2.3").stderr, sharedWords)
}

func TestPublishReviewsWhatASharedPackageChanges(t *testing.T) {
	s := newReleaseSite(t)
	first := releasetest.Platform.
		With(releasetest.Files{"shared/schema/schema.cue": "package schema\n\n#Times: *1 | int & >=1 & <=10\n"}).
		Replacing(greeterAPI, "#API: {", "import \"example.com/platform/shared/schema@v0\"\n\n#API: {", "*1 | int & >=1 & <=10", "schema.#Times")
	s.publish(first, 0, "apis/greeter/v1.0.0")
	tightened := first.Replacing("shared/schema/schema.cue", "<=10", "<=5")
	s.says(s.publish(tightened, 1, "apis/greeter/v1.1.0").stderr, "shared/schema/schema.cue:3:", "as v2.0.0\n")
	s.publish(tightened, 0, "apis/greeter/v2.0.0")
}

func TestPublishKnowsTheReleasedCommentsOfASharedPackage(t *testing.T) {
	s := newReleaseSite(t)
	withSecret := func(key string) releasetest.Files {
		return releasetest.Platform.
			With(releasetest.Files{sharedWords: releasetest.Platform[sharedWords] +
				"\n// cuegate:ignore change/data-loss the values have moved\n" + `Resources: ` + key + `: {ready: "Ready", object: {apiVersion: "v1", kind: "Secret"}}` + "\n"}).
			Replacing("apis/greeter/greeting.cue", "_greeting:", "out: resources: words.Resources\n\n_greeting:")
	}
	s.publish(withSecret("first"), 0, "apis/greeter/v0.1.0")
	s.says(s.publish(withSecret("second"), 1, "apis/greeter/v0.2.0").stderr, "can lose data")
}

func TestPublishTakesAllThatAnAPILoads(t *testing.T) {
	s := newReleaseSite(t)
	libraries := registrytest.New(t, registrytest.Options{})
	libraries.PushFiles(t, releasetest.Words, "v0.1.0")
	s.env = append(s.env, "CUE_REGISTRY="+libraries.CUERegistry())
	files := releasetest.Platform.With(releasetest.Files{
		"cue.mod/module.cue": releasetest.ModuleFile("example.com/platform@v0", "self", "example.com/words@v0", "v0.1.0"),
		// CUE adds a file of a folder above to the package of its name.
		"apis/common.cue":             "@extern(embed)\n\npackage greeter\n\n_mark: _ @embed(file=mark.txt, type=text)\n",
		"apis/mark.txt":               "!",
		"shared/common.cue":           "package words\n\nimport \"example.com/words@v0\"\n\n_word: words.Greeting\n",
		sharedWords:                   "package words\n\nGreeting: _word\n",
		"apis/greeter/part/part.cue":  "package part\n\nSpace: \" \"\n",
		"apis/greeter/spare/more.cue": "package spare\n",
		"apis/greeter/greeting.cue": `package greeter

import (
	"example.com/platform/apis/greeter/part@v0"
	"example.com/platform/shared/words"
)

_greeting: words.Greeting + part.Space + _mark
`,
		"apis/herald/greeting.cue": "package herald\n\n_greeting: \"hello\"\n",
	})
	const usr = "cue.mod/usr/example.com/platform/"
	want := []string{
		"1-common.cue", "api.cue", "cue.mod/module.cue", usr + "apis/greeter/part/part.cue", usr + "shared/words/1-common.cue", usr + sharedWords,
		"greeting.cue", "mark.txt", "tests/basic.txtar", "transform.cue",
	}
	if diff := cmp.Diff(want, packed(s.publish(files, 0, "apis/greeter/v1.0.0", "--dry-run"))); diff != "" {
		t.Error(diff)
	}
	for tag, want := range map[string]int{"apis/greeter/v1.0.0": 1, "apis/herald/v1.0.0": 0} {
		record := s.record(s.publish(files, 0, tag, "--format", "json"))
		if len(record.Module.Dependencies) != want {
			t.Errorf("%s depends on %v", tag, record.Module.Dependencies)
		}
		s.run(nil, 0, "verify", record.Configuration.Ref)
	}
	// The first release is the base, and renders the same.
	if got := s.publish(files, 0, "apis/greeter/v1.0.1").stderr; strings.Contains(got, "ConfigMap") || strings.Contains(got, "unreviewed") {
		t.Errorf("the published module is not the one that was checked:\n%s", got)
	}
}

func TestPublishNeedsSharedFilesToBeCommitted(t *testing.T) {
	s := newReleaseSite(t)
	repo := gittest.New(t)
	repo.Commit(releasetest.Platform.With(releasetest.Files{"cue.mod/module.cue": releasetest.ModuleFile("example.com/platform@v0", "git")}))
	run := func(code int) string {
		t.Helper()
		got := cuegate(t, repo.Dir, s.env, "publish", "--tag", "apis/greeter/v0.1.0", "--registry", s.Host+"/acme", "--dry-run")
		if got.code != code {
			t.Fatalf("exit %d, want %d\n%s", got.code, code, got.stderr)
		}
		return got.stderr
	}
	repo.Write(map[string]string{"shared/other/other.cue": "package other\n\nNew: 1\n"})
	run(0)
	repo.Write(map[string]string{sharedWords: "package words\n\nGreeting: \"ahoy\"\n"})
	s.says(run(1), "not as committed: "+sharedWords)
	repo.Commit(map[string]string{".gitignore": "generated.cue\n"})
	repo.Write(map[string]string{"shared/words/generated.cue": "package words\n"})
	s.says(run(1), "shared/words/generated.cue")
}

func TestAnAPIKeepsItsReleasesWhenItJoinsASharedModule(t *testing.T) {
	s := newReleaseSite(t)
	s.publish(releasetest.Greeter, 0, "v0.1.0")
	moved := releasetest.Platform.With(releasetest.Files{"apis/greeter/.cuegate.yaml": "publish: {module: example.com/greeter}\n"})
	got := s.publish(moved, 0, "apis/greeter/v0.1.1", "--format", "json")
	s.says(got.stderr, "since v0.1.0")
	s.says(s.record(got).Configuration.Ref, "/example.com/greeter/configuration:v0.1.1")
	if !slices.Contains(packed(s.publish(moved, 0, "apis/greeter/v0.1.1", "--dry-run")), "cue.mod/usr/example.com/platform/"+sharedWords) {
		t.Error("the shared package is missing")
	}
}
