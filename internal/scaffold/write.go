// Package scaffold writes a new module, and sets its repository up to check it.
package scaffold

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/cuegate/cuegate/internal/cue/library"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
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
//
// root is "", or the absolute root of a CUE module that the API shares. That gets the module file and the library only if it lacks them.
func Write(root, dir string, files Files) (Result, error) {
	var result Result
	dir, err := discover.Abs(dir)
	if err != nil {
		return result, err
	}
	root = cmp.Or(root, dir)
	all := Files{}
	for name, data := range files {
		if name != moduleFile {
			all[filepath.Join(dir, filepath.FromSlash(name))] = data
		} else if path := filepath.Join(root, filepath.FromSlash(name)); root == dir || !source.Exists(path) {
			all[path] = data
		}
	}
	for _, path := range append(slices.Sorted(maps.Keys(all)), discover.PackageFiles(dir)...) {
		if source.Exists(path) {
			return result, fmt.Errorf("%s exists, so nothing was written; name a new folder", path)
		}
	}

	maps.Copy(all, result.repositoryFiles(dir, true))
	if result, err = result.write(all); err != nil {
		return result, err
	}
	// Updating the copy could change what the other APIs render.
	if root != dir && library.Present(root) {
		return result, nil
	}
	if _, err := library.Install(root, false); err != nil {
		return result, err
	}
	result.Written = append(result.Written, filepath.Join(root, filepath.FromSlash(library.Folder)))
	return result, nil
}

// release matches the versions of cuegate that have a tag.
var release = regexp.MustCompile(`^v\d+\.\d+\.\d+$`)

//go:embed template/workflow.yml.tmpl
var workflowTemplate string

//go:embed template/workflow-check.yml.tmpl
var checkWorkflowTemplate string

// workflow uses the Action at this version of cuegate or, for a build from source, at the latest release of its major version.
func workflow(ownVersion string, publishes bool) []byte {
	ref := ownVersion
	if !release.MatchString(ref) {
		ref = cmp.Or(semver.Major(ownVersion), "v0")
	}
	text := workflowTemplate
	if !publishes {
		text = checkWorkflowTemplate
	}
	return []byte(strings.ReplaceAll(text, "{{.Ref}}", ref))
}
