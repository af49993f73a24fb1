// Package scaffold writes a new module, and sets its repository up to check it.
package scaffold

import (
	"cmp"
	_ "embed"
	"fmt"
	"golang.org/x/mod/semver"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/cue/library"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/version"
)

// Files holds a module's files by slash-separated path.
type Files map[string][]byte

// Result is what Write did.
type Result struct {
	// Written lists the files that were created or added to.
	Written []string
	// Notes say what is left for the user to do.
	Notes []string
}

// Write puts a module and the library into dir, and the workflow and the hook at the root of its repository
// where they are missing. It adds the hook to a pre-commit file that exists, and changes no other file.
func Write(dir string, files Files) (Result, error) {
	var result Result
	dir, err := discover.Abs(dir)
	if err != nil {
		return result, err
	}
	all := Files{}
	for name, data := range files {
		all[filepath.Join(dir, filepath.FromSlash(name))] = data
	}
	for _, path := range append(slices.Sorted(maps.Keys(all)), discover.PackageFiles(dir)...) {
		if source.Exists(path) {
			return result, fmt.Errorf("%s exists, so nothing was written; name a new folder", path)
		}
	}

	root, _ := git.Root(dir)
	root = cmp.Or(root, dir)
	workflowPath := filepath.Join(root, ".github", "workflows", "cuegate.yml")
	if _, err := os.Lstat(workflowPath); err != nil {
		all[workflowPath] = workflow(version.String())
	}
	hookPath := filepath.Join(root, hookFile)
	entry := hookEntry(version.String())
	hooks, err := withHook(hookPath, entry)
	if err != nil {
		result.Notes = append(result.Notes, fmt.Sprintf("the hook was not added to %s (%v); put this under its repos:\n%s", hookFile, err, indent(entry, 2)))
	} else if hooks != nil {
		all[hookPath] = hooks
	}

	for _, path := range slices.Sorted(maps.Keys(all)) {
		if err := source.WriteFile(path, all[path]); err != nil {
			return result, err
		}
		result.Written = append(result.Written, path)
	}
	if _, err := library.Install(dir, false); err != nil {
		return result, err
	}
	result.Written = append(result.Written, filepath.Join(dir, filepath.FromSlash(library.Folder)))
	return result, nil
}

// release matches the versions of cuegate that have a tag.
var release = regexp.MustCompile(`^v\d+\.\d+\.\d+$`)

//go:embed template/workflow.yml.tmpl
var workflowTemplate string

// workflow uses the Action at this version of cuegate or, for a build from source, at the latest release of its major version.
func workflow(ownVersion string) []byte {
	ref := ownVersion
	if !release.MatchString(ref) {
		ref = cmp.Or(semver.Major(ownVersion), "v0")
	}
	return []byte(strings.ReplaceAll(workflowTemplate, "{{.Ref}}", ref))
}
