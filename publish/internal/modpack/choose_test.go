package modpack

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
	"github.com/cuegate/cuegate/internal/testing/testtree"
)

// beyondGreeter packs a folder, and returns the files that it holds beside the greeter's.
func beyondGreeter(t *testing.T, dir string, allow ...string) []string {
	t.Helper()
	m, err := pack(t, dir, nil, allow...)
	if err != nil {
		t.Fatal(err)
	}
	digests, err := Digests(m)
	if err != nil {
		t.Fatal(err)
	}
	for name := range releasetest.Greeter {
		if _, ok := digests[name]; !ok {
			t.Errorf("%s is not packed", name)
		}
		delete(digests, name)
	}
	return slices.Sorted(maps.Keys(digests))
}

func wantFiles(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

const embedsData = "@extern(embed)\n\npackage greeter\n\n_one: _ @embed(file=.data/one.json)\n_all: _ @embed(glob=data/*.json)\n"

func TestIgnoredFilesStayOut(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(releasetest.Greeter.With(files{"kept.tfvars": "tracked before it was ignored"}))
	repo.Write(files{
		".gitignore": "secrets.yaml\n*.tfvars\nout/\n*.md\n!README.md\n", "secrets.yaml": "", "env/prod.tfvars": "", "out/not:portable": "",
		"README.md": "", "notes.md": "", "new.txt": "", "other/.gitignore": "token.txt\n", "other/token.txt": "", "other/plain.txt": "",
	})
	repo.Git("init", "--quiet", "other")
	wantFiles(t, beyondGreeter(t, repo.Dir, "**/*.yaml"), "README.md", "kept.tfvars", "new.txt", "other/plain.txt")
}

func TestOtherToolsFilesStayOut(t *testing.T) {
	for _, kind := range []string{"self", "git"} {
		repo := gittest.New(t)
		repo.Commit(releasetest.Greeter.With(files{
			moduleFile: releasetest.ModuleFile("example.com/greeter@v0", kind), ".cuegate.yaml": "", "LICENSE": "",
			".github/workflows/ci.yml": "", ".vscode/settings.json": "", "docs/.idea/a.xml": "", ".env": "", "api.cue~": "", ".DS_Store": "",
			"embed.cue": embedsData, ".data/one.json": "1", ".data/two.json": "2", "data/a.json": "1", ".well-known/a": "",
		}))
		wantFiles(t, beyondGreeter(t, repo.Dir, ".well-known/*"), ".cuegate.yaml", ".data/one.json", ".well-known/a", "LICENSE", "data/a.json", "embed.cue")
	}
}

func TestIgnoredFileThatIsLoaded(t *testing.T) {
	module := releasetest.Greeter.With(files{
		"embed.cue": embedsData, ".data/one.json": "1", "data/a.json": "1", "data/b.json": "2",
		"use.cue": "package greeter\n\nimport \"lib.example/x\"\n\n_x: x\n", "cue.mod/pkg/lib.example/x/x.cue": "package x\n",
	})
	for pattern, name := range map[string]string{"pkg/": "cue.mod/pkg/lib.example/x/x.cue", "b.json": "data/b.json"} {
		repo := gittest.New(t)
		repo.Commit(module.With(files{".gitignore": pattern}))
		_, err := pack(t, repo.Dir, nil)
		wantError(t, err, name+": the module needs this file")
		if !slices.Contains(beyondGreeter(t, repo.Dir, name), name) {
			t.Errorf("%s is allowed, and not packed", name)
		}
	}
}

func TestGeneratedModule(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(files{".gitignore": "dist/\n"})
	dir := filepath.Join(repo.Dir, "dist")
	testtree.Write(t, dir, releasetest.Greeter.With(files{"secrets.yaml": ""}))
	wantFiles(t, beyondGreeter(t, dir))
}

func TestLinksAreNeverPacked(t *testing.T) {
	outside := releasetest.Write(t, files{"token.txt": "private"})
	for _, kind := range []string{"self", "git"} {
		repo := gittest.New(t)
		for link, target := range map[string]string{"folder": outside, "LICENSE": filepath.Join(outside, "token.txt")} {
			if err := os.Symlink(target, filepath.Join(repo.Dir, link)); err != nil {
				t.Skip(err)
			}
		}
		repo.Commit(releasetest.Greeter.With(files{moduleFile: releasetest.ModuleFile("example.com/greeter@v0", kind)}))
		wantFiles(t, beyondGreeter(t, repo.Dir, "**"))
	}
}
