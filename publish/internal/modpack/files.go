package modpack

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cuelang.org/go/mod/modzip"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/git"
)

const (
	licenseFile = "LICENSE"
	localFile   = "cue.mod/local-module.cue"
)

// file is a path within the module, and where its bytes are.
type file struct{ name, onDisk string }

// onDisk implements modzip.FileIO.
type onDisk struct{}

func (onDisk) Path(f file) string                 { return f.name }
func (onDisk) Lstat(f file) (os.FileInfo, error)  { return os.Lstat(f.onDisk) }
func (onDisk) Open(f file) (io.ReadCloser, error) { return os.Open(f.onDisk) }

// list returns the files that the module's source kind selects, and the annotations that it adds.
func (f *Folder) list(ctx context.Context) ([]file, map[string]string, error) {
	if source.Exists(f.path(localFile)) {
		return nil, nil, f.fault(localFile, "this file is not published, so the checks would pass for other dependencies than the cluster gets: remove it")
	}
	if f.file.Source != nil && f.file.Source.Kind == "git" {
		return f.listTracked(ctx)
	}
	checked, err := modzip.CheckDir(f.Dir) //nolint:staticcheck // it has no successor, and is what cue itself packs with
	if err != nil {
		return nil, nil, f.fault(".", "%v", err)
	}
	var files []file
	for _, path := range checked.Valid {
		name, err := filepath.Rel(f.Dir, path)
		if err != nil {
			return nil, nil, err
		}
		// In a linked work tree or a submodule, .git is a file that holds a path on this machine.
		if filepath.Base(name) != ".git" {
			files = append(files, file{filepath.ToSlash(name), path})
		}
	}
	return files, map[string]string{}, nil
}

func (f *Folder) listTracked(ctx context.Context) ([]file, map[string]string, error) {
	repo, err := git.Open(f.Dir)
	if errors.Is(err, git.ErrNotRepository) {
		return nil, nil, f.fault(moduleFile, `source.kind is "git", but the module is in no git repository`)
	} else if err != nil {
		return nil, nil, err
	}
	dir, err := repo.Rel(f.Dir)
	if err != nil {
		return nil, nil, err
	}
	files, err := f.committed(ctx, repo, dir)
	if err != nil {
		return nil, nil, err
	}
	if !slices.ContainsFunc(files, func(each file) bool { return each.name == moduleFile }) {
		return nil, nil, f.fault(moduleFile, `source.kind is "git", but git does not track this file`)
	}
	if !slices.ContainsFunc(files, func(each file) bool { return each.name == licenseFile }) {
		borrowed, err := f.committed(ctx, repo, licenseFile)
		if err != nil {
			return nil, nil, err
		}
		if len(borrowed) == 1 && borrowed[0].name == licenseFile {
			files = append(files, borrowed...)
		}
	}
	commit, err := repo.Commit(ctx, "HEAD")
	return files, map[string]string{
		"org.cuelang.vcs-type":        "git",
		"org.cuelang.vcs-commit":      commit.Hash,
		"org.cuelang.vcs-commit-time": commit.Time.Format(time.RFC3339),
	}, err
}

// committed lists the files at or under a path of the repository, unless one of them is not as committed.
func (f *Folder) committed(ctx context.Context, repo *git.Repo, path string) ([]file, error) {
	dirty, err := repo.Dirty(ctx, path)
	if err != nil {
		return nil, err
	}
	if len(dirty) > 0 {
		return nil, f.fault(moduleFile, `source.kind is "git", but these files are not as committed: %s; commit, remove or ignore them`, Listing(dirty))
	}
	tracked, err := repo.Tracked(ctx, path)
	files := make([]file, len(tracked))
	for i, name := range tracked {
		files[i] = file{strings.TrimPrefix(name, path+"/"), repo.Abs(name)}
	}
	return files, err
}

// Listing joins names for a message, and cuts a long list short.
func Listing(names []string) string {
	const most = 20
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
