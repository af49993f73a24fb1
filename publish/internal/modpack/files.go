package modpack

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/git"
)

const (
	licenseFile = "LICENSE"
	localFile   = "cue.mod/local-module.cue"
)

// file is a path within the module, and where its bytes are.
type file struct {
	name, onDisk string
	// generated replaces the content on disk, unless it is nil.
	generated []byte
}

// onDisk implements modzip.FileIO.
type onDisk struct{}

func (onDisk) Path(f file) string { return f.name }

func (onDisk) Lstat(f file) (os.FileInfo, error) {
	info, err := os.Lstat(f.onDisk)
	if err != nil || f.generated == nil {
		return info, err
	}
	return resized{info, int64(len(f.generated))}, nil
}

func (onDisk) Open(f file) (io.ReadCloser, error) {
	if f.generated != nil {
		return io.NopCloser(bytes.NewReader(f.generated)), nil
	}
	return os.Open(f.onDisk)
}

type resized struct {
	os.FileInfo
	size int64
}

func (r resized) Size() int64 { return r.size }

// list returns the files to publish, and the annotations that the module's source kind adds.
func (f *Folder) list(ctx context.Context, options Options) (files []file, annotations map[string]string, err error) {
	if source.Exists(f.path(localFile)) {
		return nil, nil, f.fault(localFile, "this file is not published, so the checks would pass for other dependencies than the cluster gets: remove it")
	}
	if f.IsShared() {
		if f.cutout, err = f.cutOut(options.Registry); err != nil {
			return nil, nil, err
		}
	}
	if f.file.Source != nil && f.file.Source.Kind == "git" {
		files, annotations, err = f.listTracked(ctx)
	} else {
		annotations = map[string]string{}
		files, err = f.listFolder()
	}
	if err == nil && f.cutout != nil {
		files, err = f.withCutout(files)
	}
	if err != nil {
		return nil, nil, err
	}
	files, err = f.choose(ctx, files, options.Allow)
	return files, annotations, err
}

// listFolder returns the plain files of the module. It follows no link, and enters no other module.
func (f *Folder) listFolder() ([]file, error) {
	var files []file
	err := fs.WalkDir(os.DirFS(f.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && isTooling(name):
			// Such a folder is often another user's, as when a container made it.
			return nil
		case err != nil:
			return err
		case entry.Name() == ".git" && !entry.IsDir():
			// In a linked work tree or a submodule, this file holds a path on this machine.
		case entry.Type().IsRegular():
			files = append(files, file{name: name, onDisk: filepath.Join(f.Dir, filepath.FromSlash(name))})
		case entry.IsDir() && name != ".":
			if slices.Contains(versionControl, entry.Name()) || source.Exists(f.path(name+"/cue.mod")) {
				return fs.SkipDir
			}
		}
		return nil
	})
	return files, err
}

var versionControl = []string{".git", ".hg", ".svn", ".bzr"}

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
	if f.cutout != nil {
		if err := f.checkSharedCommitted(ctx, repo); err != nil {
			return nil, nil, err
		}
	} else if !slices.ContainsFunc(files, func(each file) bool { return each.name == moduleFile }) {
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
		return nil, f.uncommitted(dirty)
	}
	tracked, err := repo.Tracked(ctx, path)
	files := make([]file, len(tracked))
	for i, name := range tracked {
		files[i] = file{name: strings.TrimPrefix(name, path+"/"), onDisk: repo.Abs(name)}
	}
	return files, err
}

// checkSharedCommitted refuses uncommitted files among those that the API loads. The rest of the module may be as it likes.
func (f *Folder) checkSharedCommitted(ctx context.Context, repo *git.Repo) error {
	dirty, err := repo.DirtyAmong(ctx, append(slices.Collect(maps.Values(f.cutout.files)), f.path(moduleFile)))
	if err == nil && len(dirty) > 0 {
		return f.uncommitted(dirty)
	}
	return err
}

func (f *Folder) uncommitted(names []string) error {
	return f.fault(moduleFile, `source.kind is "git", but these files are not as committed: %s; commit, remove or ignore them`, Listing(names))
}

// Listing joins names for a message, and cuts a long list short.
func Listing(names []string) string {
	const most = 20
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
