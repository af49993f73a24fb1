package modpack

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
)

type files = releasetest.Files

// pack packs and checks a module whose dependencies are in the registry, which may be nil.
func pack(t *testing.T, dir string, registry *registrytest.Registry, allow ...string) (*modules.Module, error) {
	t.Helper()
	folder, err := Open(dir, "v0.1.0")
	if err != nil {
		return nil, err
	}
	m, err := folder.Pack(t.Context(), t.TempDir(), Options{Allow: allow})
	if err != nil {
		return nil, err
	}
	var dependencies Pinned
	if registry != nil {
		fetcher := modules.New(modules.Options{CacheDir: t.TempDir(), CUERegistry: registry.CUERegistry()})
		if dependencies, err = fetcher.Modules(t.Context(), m.File.DepVersions()); err != nil {
			t.Fatal(err)
		}
	}
	return m, folder.CheckWhole(m, dependencies)
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(filepath.ToSlash(err.Error()), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestDigestIsCUEs(t *testing.T) {
	theirs := registrytest.New(t, registrytest.Options{}).PushFiles(t, releasetest.Greeter, "v0.1.0")
	repo := gittest.New(t)
	repo.Commit(releasetest.Greeter)
	linked := filepath.Join(t.TempDir(), "linked")
	repo.Git("worktree", "add", "--quiet", "--detach", linked)
	ours, err := pack(t, linked, nil)
	if err != nil {
		t.Fatal(err)
	}
	if ours.Digest.String() != theirs.Digest {
		t.Errorf("got %s, and CUE's client gives %s", ours.Digest, theirs.Digest)
	}
}

func TestVersion(t *testing.T) {
	dir := releasetest.Write(t, releasetest.Greeter)
	for version, want := range map[string]string{
		"v0.2.0-rc.1": "", "v0.1.0+b1": "use v0.1.0", "v0.2": "not a version", "0.2.0": "not a version", "": "not a version",
		"v1.0.0": `write module: "example.com/greeter@v1"`,
	} {
		_, err := Open(dir, version)
		wantError(t, err, want)
	}
}

func TestANewerLanguage(t *testing.T) {
	_, err := Open(releasetest.Write(t, files{moduleFile: "module: \"example.com/a@v0\"\nlanguage: version: \"v0.99.1\"\n"}), "v0.1.0")
	wantError(t, err, "module.cue:2: the language version v0.99.1 is too new for this cuegate: write `language: version: \"v0.")
}

func TestSecrets(t *testing.T) {
	key := "-----BEGIN EC PRIVATE KEY-----\n" + strings.Repeat("A", 64) + "\n"
	for name, text := range (files{"deploy/prod.env": "", "TLS.KEY": "", "gha-creds-1f.json": "", "notes.txt": key}) {
		dir := releasetest.Write(t, releasetest.Greeter.With(files{name: text}))
		_, err := pack(t, dir, nil)
		wantError(t, err, "looks like a secret: "+name+";")
		_, err = pack(t, dir, nil, name)
		wantError(t, err, "")
	}
	harmless := files{".env.example": "", "env.yaml": "", "tests/tls.txtar": key, "README.md": "It starts with -----BEGIN PRIVATE KEY-----."}
	_, err := pack(t, releasetest.Write(t, releasetest.Greeter.With(harmless)), nil)
	wantError(t, err, "")
}

func TestSymbolicLinkIsNotLeftOutInSilence(t *testing.T) {
	dir := releasetest.Write(t, releasetest.Greeter)
	shared := releasetest.Write(t, files{"limits.cue": "package greeter\n\n#Spec: times: <5\n"})
	if err := os.Symlink(filepath.Join(shared, "limits.cue"), filepath.Join(dir, "limits.cue")); err != nil {
		t.Skip(err)
	}
	_, err := pack(t, dir, nil)
	wantError(t, err, "limits.cue: the module needs this file")
}

func TestGitSource(t *testing.T) {
	repo := gittest.New(t)
	committed := map[string]string{"LICENSE": "terms", ".gitignore": ".env\nlocal.cue\n"}
	for name, text := range releasetest.Greeter.With(files{"cue.mod/module.cue": releasetest.ModuleFile("example.com/greeter@v0", "git")}) {
		committed["apis/greeter/"+name] = text
	}
	commit := repo.Commit(committed)
	dir := filepath.Join(repo.Dir, "apis", "greeter")
	repo.Write(map[string]string{"beside.txt": "", "apis/greeter/.env": "TOKEN=x"})

	m, err := pack(t, dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	digests, err := Digests(m)
	want := []string{"LICENSE", "api.cue", "cue.mod/module.cue", "greeting.cue", "tests/basic.txtar", "transform.cue"}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(digests))); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if !strings.Contains(string(m.Manifest), `"org.cuelang.vcs-commit":"`+commit) {
		t.Errorf("the manifest does not name the commit: %s", m.Manifest)
	}

	repo.Write(map[string]string{"apis/greeter/local.cue": "package greeter\n"})
	_, err = pack(t, dir, nil)
	wantError(t, err, "local.cue: the module needs this file")

	repo.Write(map[string]string{"apis/greeter/new.txt": "", "apis/greeter/greeting.cue": "package greeter\n"})
	_, err = pack(t, dir, nil)
	wantError(t, err, "not as committed: apis/greeter/greeting.cue, apis/greeter/new.txt;")
}

func TestTidy(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	const words, phrases = "example.com/words@v0", "example.com/phrases@v0"
	registry.PushFiles(t, releasetest.Words, "v0.1.0")
	registry.PushFiles(t, releasetest.Words, "v0.2.0")
	registry.PushFiles(t, files{
		"cue.mod/module.cue": releasetest.ModuleFile(phrases, "self", words, "v0.2.0"),
		"long/long.cue":      "package long\nimport \"example.com/words\"\nA: words.Greeting\n",
		"short/short.cue":    "package short\nA: 1\n",
	}, "v0.1.0")
	importing := func(path string) string { return "package greeter\nimport x \"" + path + "\"\n_x: x\n" }

	for name, c := range map[string]struct {
		file, text   string
		dependencies []string
		want         string
	}{
		"direct":             {"x.cue", importing(words), []string{words, "v0.1.0"}, ""},
		"no major version":   {"x.cue", importing("example.com/words"), []string{words, "v0.1.0"}, ""},
		"indirect":           {"x.cue", importing("example.com/phrases/long@v0"), []string{phrases, "v0.1.0", words, "v0.2.0"}, ""},
		"indirect, unneeded": {"x.cue", importing("example.com/phrases/short@v0"), []string{phrases, "v0.1.0"}, ""},
		"under a tag":        {"x.cue", "@if(debug)\n" + importing(words), []string{words, "v0.1.0"}, ""},
		"in a test":          {"sub/x_test.cue", importing(words), []string{words, "v0.1.0"}, ""},
		"own package":        {"sub/x.cue", importing("example.com/greeter"), nil, ""},
		"ignored":            {"x.cue", "@ignore()\n" + importing(words), nil, ""},
		"hidden":             {"_old/x.cue", importing(words), nil, ""},
		"unused":             {"x.cue", importing("strings"), []string{words, "v0.1.0"}, "nothing imports example.com/words@v0.1.0"},
		"missing":            {"sub/x.cue", importing(words), nil, `sub/x.cue:2: the module is not tidy: cannot import "example.com/words@v0"`},
		"indirect, missing":  {"x.cue", importing("example.com/phrases/long@v0"), []string{phrases, "v0.1.0"}, "example.com/words"},
		"too old":            {"x.cue", importing("example.com/phrases/long@v0"), []string{phrases, "v0.1.0", words, "v0.1.0"}, "needs example.com/words@v0.2.0"},
	} {
		t.Run(name, func(t *testing.T) {
			module := releasetest.Greeter.With(files{c.file: c.text, moduleFile: releasetest.ModuleFile("example.com/greeter@v0", "self", c.dependencies...)})
			_, err := pack(t, releasetest.Write(t, module), registry)
			wantError(t, err, c.want)
		})
	}
}

func TestAModuleThatTheFunctionWouldRefuse(t *testing.T) {
	dir := releasetest.Write(t, releasetest.Greeter.With(files{"zeros": ""}))
	if err := os.Truncate(filepath.Join(dir, "zeros"), 128<<20); err != nil {
		t.Fatal(err)
	}
	_, err := pack(t, dir, nil)
	wantError(t, err, "limit of 128 MiB")
}
