package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/version"
)

// SetUp writes only the workflow and the hook, for a repository that has its APIs already.
// Such a repository may have its own way to release, so the workflow publishes nothing.
func SetUp(dir string) (Result, error) {
	var result Result
	dir, err := discover.Abs(dir)
	if err != nil {
		return result, err
	}
	return result.write(result.repositoryFiles(dir, false))
}

// repositoryFiles returns the workflow and the hook of the repository around dir, where it lacks them.
func (r *Result) repositoryFiles(dir string, publishes bool) Files {
	files := Files{}
	root, _ := git.Root(dir)
	root = cmp.Or(root, dir)
	workflowPath := filepath.Join(root, ".github", "workflows", "cuegate.yml")
	if _, err := os.Lstat(workflowPath); err != nil {
		files[workflowPath] = workflow(version.String(), publishes)
	}
	hookPath := filepath.Join(root, hookFile)
	entry := hookEntry(version.String())
	hooks, err := withHook(hookPath, entry)
	if err != nil {
		r.Notes = append(r.Notes, fmt.Sprintf("the hook was not added to %s (%v); put this under its repos:\n%s", hookFile, err, indent(entry, 2)))
	} else if hooks != nil {
		files[hookPath] = hooks
	}
	return files
}

// write writes files by their absolute paths, and returns the result with them added.
func (r *Result) write(files Files) (Result, error) {
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if err := source.WriteFile(path, files[path]); err != nil {
			return *r, err
		}
		r.Written = append(r.Written, path)
	}
	return *r, nil
}
