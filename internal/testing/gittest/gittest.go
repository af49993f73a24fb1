// Package gittest makes real git repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/testing/testtree"
)

// Repo is a repository in a temporary folder. Any failure ends the test.
type Repo struct {
	Dir string
	t   testing.TB
}

// Environ is an environment in which git commits under a fixed name, and reads no user's settings.
func Environ() []string {
	return append(git.Environ(),
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_AUTHOR_DATE=2026-01-02T03:04:05+01:00",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com", "GIT_COMMITTER_DATE=2026-01-02T03:04:05+01:00")
}

// New returns an empty repository on the branch "main". Like GitHub, it serves any commit by hash.
func New(t testing.TB) *Repo {
	t.Helper()
	r := &Repo{Dir: t.TempDir(), t: t}
	r.Git("init", "--quiet", "--initial-branch=main", "--template=")
	r.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	return r
}

// Git runs git in the repository and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = r.Dir, Environ()
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// Write writes files, given by slash-separated name, into the work tree.
func (r *Repo) Write(files map[string]string) {
	r.t.Helper()
	testtree.Write(r.t, r.Dir, files)
}

// Commit writes the files, commits the whole work tree and returns the commit's hash.
func (r *Repo) Commit(files map[string]string) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message=Change")
	return r.Git("rev-parse", "HEAD")
}

// Merge returns the commit that GitHub makes for a pull request: head merged into base.
func (r *Repo) Merge(base, head string) string {
	r.t.Helper()
	r.Git("checkout", "--quiet", "--detach", base)
	r.Git("merge", "--quiet", "--no-ff", "--message=Merge", head)
	merge := r.Git("rev-parse", "HEAD")
	r.Git("checkout", "--quiet", head)
	return merge
}

// ShallowClone returns a clone that holds one commit, as actions/checkout makes it.
func (r *Repo) ShallowClone(commit string) *Repo {
	r.t.Helper()
	clone := New(r.t)
	clone.Git("remote", "add", "origin", "file://"+filepath.ToSlash(r.Dir))
	clone.Git("fetch", "--quiet", "--depth=1", "origin", commit)
	clone.Git("checkout", "--quiet", "--detach", "FETCH_HEAD")
	return clone
}
