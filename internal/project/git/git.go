// Package git reads a repository through the git program. Nothing here changes the work tree or
// the index. Paths within a repository are relative to its root and use forward slashes.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cuegate/cuegate/internal/data/source"
)

// ErrNotRepository says that a folder is in no git work tree.
var ErrNotRepository = errors.New("not in a git repository")

// Repo is a work tree: a clone's own, or a linked one.
type Repo struct {
	// Root is the work tree's absolute folder.
	Root string
}

// Root returns the root of the work tree that holds path, without running git. The path need
// not exist. Symbolic links in it are resolved only where they lead into the work tree.
func Root(path string) (string, bool) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", false
	}
	root := cmp.Or(source.Nearest(path, ".git"), source.Nearest(source.Resolve(path), ".git"))
	return root, root != ""
}

// Open returns the work tree that holds path, or ErrNotRepository. It does not run git.
func Open(path string) (*Repo, error) {
	root, ok := Root(path)
	if !ok {
		return nil, fmt.Errorf("%s is %w", path, ErrNotRepository)
	}
	return &Repo{Root: root}, nil
}

// Rel turns a path on disk into a path within the repository; the root is ".".
func (r *Repo) Rel(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	rel, err := filepath.Rel(r.Root, abs)
	if err != nil || !filepath.IsLocal(rel) {
		rel, err = filepath.Rel(source.Resolve(r.Root), source.Resolve(abs))
	}
	if err != nil || !filepath.IsLocal(rel) {
		return "", fmt.Errorf("%s is outside the repository at %s", path, r.Root)
	}
	return filepath.ToSlash(rel), nil
}

// Abs turns a path within the repository into a path on disk.
func (r *Repo) Abs(path string) string { return filepath.Join(r.Root, filepath.FromSlash(path)) }

// misleading lists the variables with which git points a hook at its own repository, or changes
// what a path means. They would override the folder that we name.
var misleading = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_IMPLICIT_WORK_TREE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
	"GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// Environ returns the process's environment without the variables that tie git to one repository.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(misleading, name)
	})
}

func (r *Repo) command(ctx context.Context, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = r.Root
	cmd.Env = slices.Concat(Environ(), []string{"GIT_LITERAL_PATHSPECS=1", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0"}, r.trust(), env)
	cmd.WaitDelay = time.Second // a transport helper can outlive a cancelled git, holding its pipes
	return cmd
}

// trust lets git read a GitHub job's own checkout, which in a container belongs to another user. Every version of
// git checks the owner only of a repository that it finds by itself. Anywhere else, that check protects the user.
func (r *Repo) trust() []string {
	workspace := os.Getenv("GITHUB_WORKSPACE")
	if workspace == "" || !source.Within(source.Resolve(r.Root), source.Resolve(workspace)) {
		return nil
	}
	return []string{"GIT_DIR=" + filepath.Join(r.Root, ".git"), "GIT_WORK_TREE=" + r.Root}
}

// run returns git's output without its last line break.
func (r *Repo) run(ctx context.Context, args ...string) (string, error) {
	return r.runWith(ctx, nil, args...)
}

func (r *Repo) runWith(ctx context.Context, env []string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := r.command(ctx, env, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", failure(ctx, args[0], &stderr, err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

func failure(ctx context.Context, verb string, stderr *bytes.Buffer, err error) error {
	err = cmp.Or(ctx.Err(), err)
	if said := strings.TrimSpace(stderr.String()); said != "" {
		return fmt.Errorf("git %s: %s (%w)", verb, said, err)
	}
	return fmt.Errorf("git %s: %w", verb, err)
}

// answeredNo reports whether git ran and said no, as opposed to failing.
func answeredNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// records splits the output of a command that was given -z.
func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
