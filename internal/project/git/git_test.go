package git_test

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/testing/gittest"
)

type files = map[string]string

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRootAndRel(t *testing.T) {
	r := gittest.New(t)
	r.Commit(files{"apis/web/a.cue": ""})
	link := filepath.Join(t.TempDir(), "link")
	if _, err := git.Open(link); !errors.Is(err, git.ErrNotRepository) {
		t.Errorf("got %v", err)
	}
	check(os.Symlink(filepath.Join(r.Dir, "apis"), link))
	for _, path := range []string{filepath.Join(r.Dir, "apis/gone/a.cue"), filepath.Join(link, "gone/a.cue")} {
		equal(t, must(must(git.Open(path)).Rel(path)), "apis/gone/a.cue")
	}
	if _, err := must(git.Open(r.Dir)).Rel(t.TempDir()); err == nil {
		t.Error("a path outside the repository was accepted")
	}
}

func TestRevisionsAreNeverOptions(t *testing.T) {
	r := gittest.New(t)
	r.Commit(nil)
	repo := must(git.Open(r.Dir))
	for _, rev := range []string{"", "--all", "^HEAD", "nope", "HEAD..HEAD", "HEAD^{tree}", "HEAD~5"} {
		if hash, err := repo.Resolve(t.Context(), rev); !errors.Is(err, git.ErrUnknownRevision) {
			t.Errorf("%q: got %q, %v", rev, hash, err)
		}
	}
	clone := must(git.Open(r.ShallowClone("main").Dir))
	for _, ref := range []string{"", "--all", "main:other", "+main"} {
		if _, err := clone.Fetch(t.Context(), ref, git.Login{}); err == nil {
			t.Errorf("fetched %q", ref)
		}
	}
}

func TestShallowPullRequest(t *testing.T) {
	r := gittest.New(t)
	fork := r.Commit(files{"a": "1"})
	base := r.Commit(files{"a": "2"})
	r.Git("checkout", "-q", "-b", "topic", fork)
	head := r.Commit(files{"b": "1"})
	hash, found, err := must(git.Open(r.Dir)).MergeBase(t.Context(), "main")
	equal(t, []any{hash, found, err}, []any{fork, true, nil})

	merge := r.Merge("main", "topic")
	repo := must(git.Open(r.ShallowClone(merge).Dir))
	equal(t, must(repo.Commit(t.Context(), "HEAD")), git.Commit{Hash: merge, Parents: []string{base, head}, Time: time.Date(2026, 1, 2, 2, 4, 5, 0, time.UTC)})
	equal(t, must(repo.Fetch(t.Context(), base, git.Login{})), base)
	hash, found, err = repo.MergeBase(t.Context(), base)
	equal(t, []any{hash, found, err}, []any{base, false, nil})
	equal(t, must(repo.Changed(t.Context(), base)), []git.Change{{To: "b"}})
}

func TestFetchLogsInAndKeepsAFullCloneFull(t *testing.T) {
	origin := gittest.New(t)
	origin.Commit(nil)
	tip := origin.Commit(nil)
	backend := &cgi.Handler{Path: must(exec.LookPath("git")), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + origin.Dir, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if _, password, _ := req.BasicAuth(); password != "token" || len(req.Header["Authorization"]) != 1 {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		backend.ServeHTTP(w, req)
	}))
	defer server.Close()
	clone := gittest.New(t)
	clone.Git("remote", "add", "origin", server.URL+"/.git")
	clone.Git("config", "http."+server.URL+"/.extraheader", "Authorization: Basic stale")
	repo := must(git.Open(clone.Dir))
	if _, err := repo.Fetch(t.Context(), "main", git.Login{}); err == nil {
		t.Fatal("fetched without the token")
	}
	equal(t, must(repo.Fetch(t.Context(), "main", git.Login{URL: server.URL, Token: "token"})), tip)
	equal(t, clone.Git("rev-parse", "--is-shallow-repository"), "false")
}

func TestChangedInALinkedWorktreeUnderAnotherRepositorysHook(t *testing.T) {
	r, other := gittest.New(t), gittest.New(t)
	r.Commit(files{".gitignore": "ignored", "same": "s", "edit": "1", "gone": "g", "m/old näme": "moved"})
	linked := filepath.Join(t.TempDir(), "linked")
	r.Git("worktree", "add", "-q", linked)
	index := filepath.Join(r.Dir, ".git/worktrees/linked/index")
	r.Dir = linked
	r.Git("mv", "m/old näme", "m/new\nname")
	r.Git("rm", "-q", "gone")
	r.Write(files{"edit": "2", "m/[new]": "n", "ignored": ""})
	check(os.Chtimes(filepath.Join(linked, "same"), time.Time{}, time.Unix(1, 0)))
	before := must(os.ReadFile(index))
	t.Setenv("GIT_DIR", filepath.Join(other.Dir, ".git"))
	t.Setenv("GIT_INDEX_FILE", filepath.Join(other.Dir, ".git/index"))

	repo := must(git.Open(filepath.Join(linked, "m")))
	equal(t, must(repo.Changed(t.Context(), "main")), []git.Change{{From: "edit", To: "edit"}, {From: "gone"}, {From: "m/old näme", To: "m/new\nname"}, {To: "m/[new]"}})
	equal(t, git.Paths(must(repo.Staged(t.Context()))), []string{"gone", "m/new\nname", "m/old näme"})
	equal(t, must(repo.Tracked(t.Context(), "m")), []string{"m/new\nname"})
	equal(t, must(repo.Dirty(t.Context(), "m")), []string{"m/new\nname", "m/old näme", "m/[new]"})
	equal(t, len(must(repo.Dirty(t.Context(), "*"))), 0)
	equal(t, must(os.ReadFile(index)), before)
}

func TestStagedReadsTheIndexBeingCommitted(t *testing.T) {
	r := gittest.New(t)
	r.Write(files{"a": "1"})
	r.Git("add", "a")
	repo := must(git.Open(r.Dir))
	equal(t, must(repo.Staged(t.Context())), []git.Change{{To: "a"}})
	check(os.Rename(filepath.Join(r.Dir, ".git/index"), filepath.Join(r.Dir, ".git/next-index")))
	t.Chdir(r.Dir)
	t.Setenv("GIT_INDEX_FILE", ".git/next-index")
	equal(t, must(repo.Staged(t.Context())), []git.Change{{To: "a"}})
}

func TestExport(t *testing.T) {
	r := gittest.New(t)
	r.Write(files{".gitattributes": "* export-ignore", "web/a": "\n a\n", "web/empty": "", "web2/a": "no", "shared/crd": "crd"})
	for name, target := range (files{"web/crds": "../shared", "web/up": "../..", "web/abs": r.Dir, "web/loop": "loop", "web/chain": "crds/../..", "alias": "web2"}) {
		check(os.Symlink(target, filepath.Join(r.Dir, name)))
	}
	base := r.Commit(nil)
	r.Commit(files{"web/a": "later"})
	repo := must(git.Open(r.Dir))
	equal(t, len(must(repo.Files(t.Context(), base))), 11)

	dest := t.TempDir()
	check(repo.Export(t.Context(), base, dest, "web/a", "web/empty", "web/crds", "web/up", "web/abs", "web/loop", "absent"))
	want := files{"web/a": "\n a\n", "web/empty": "", "web/crds": "-> ../shared", "shared/crd": "crd"}
	equal(t, read(dest), want)
	check(repo.Export(t.Context(), base, dest, "alias/a"))
	want["alias"], want["web2/a"] = "-> web2", "no"
	equal(t, read(dest), want)
	check(repo.Export(t.Context(), base, dest))
	want[".gitattributes"] = "* export-ignore"
	equal(t, read(dest), want)
}

func read(dir string) files {
	found, tree := files{}, os.DirFS(dir)
	check(fs.WalkDir(tree, ".", func(path string, d fs.DirEntry, err error) error {
		if d.Type().IsRegular() {
			found[path] = string(must(fs.ReadFile(tree, path)))
		} else if !d.IsDir() {
			found[path] = "-> " + must(fs.ReadLink(tree, path))
		}
		return err
	}))
	return found
}

func TestRemoteURLHidesLogins(t *testing.T) {
	r := gittest.New(t)
	repo := must(git.Open(r.Dir))
	equal(t, must(repo.RemoteURL(t.Context())), "")
	for address, want := range (files{"https://me:secret@example.com/a.git": "https://example.com/a.git", "git@example.com:a.git": "git@example.com:a.git"}) {
		r.Git("config", "remote.origin.url", address)
		equal(t, must(repo.RemoteURL(t.Context())), want)
	}
}
