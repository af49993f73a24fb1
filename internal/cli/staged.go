package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/git"
)

// withStaged adds the files that the next commit touches, deleted ones too, to those that a hook was given.
func withStaged(ctx context.Context, paths []string) ([]string, error) {
	repo, err := git.Open(".")
	if err != nil {
		return nil, fmt.Errorf("--staged: %w", err)
	}
	changes, err := repo.Staged(ctx)
	for _, path := range git.Paths(changes) {
		// No module reads a file without an extension, and a submodule is not ours to check.
		if info, err := os.Stat(repo.Abs(path)); filepath.Ext(path) != "" && (err != nil || !info.IsDir()) {
			paths = append(paths, repo.Abs(path))
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return unsearched(repo, path) }), err
}

// unsearched reports whether a path stands only for modules that a check of the whole repository leaves out.
func unsearched(repo *git.Repo, path string) bool {
	skipped := func(dir string) bool {
		rel, err := repo.Rel(dir)
		return err == nil && rel != "." && slices.ContainsFunc(strings.Split(rel, "/"), discover.Skipped)
	}
	if !skipped(filepath.Dir(path)) {
		return false
	}
	targets, err := discover.Find(path)
	return err == nil && !slices.ContainsFunc(targets, func(t discover.Target) bool { return !skipped(t.Dir) })
}
