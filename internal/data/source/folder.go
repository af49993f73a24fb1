package source

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// ReadDir lists a folder by name. With endings, it lists only the entries that have one of them;
// the ending "/" stands for every folder.
func ReadDir(dir string, endings ...string) ([]fs.DirEntry, error) {
	entries, err := PeekDir(dir, endings...)
	note(Input{Kind: Listing, Path: dir, Endings: strings.Join(endings, " ")}, func() string { return sumOfListing(entries, err) })
	return entries, err
}

// PeekDir is ReadDir that records nothing.
func PeekDir(dir string, endings ...string) ([]fs.DirEntry, error) {
	if err := confine(dir); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !listed(entry.Name(), entry.IsDir(), endings) }), err
}

func listed(name string, isDir bool, endings []string) bool {
	if isDir {
		name += "/"
	}
	return len(endings) == 0 || slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// WalkDir is filepath.WalkDir through this package. It follows root where that is a link.
func WalkDir(root string, visit fs.WalkDirFunc) error {
	return fs.WalkDir(DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		return visit(filepath.Join(root, filepath.FromSlash(name)), entry, err)
	})
}

// DirFS is os.DirFS through this package.
type DirFS string

func (d DirFS) path(name string) string { return filepath.Join(string(d), filepath.FromSlash(name)) }

// ReadFile implements fs.ReadFileFS.
func (d DirFS) ReadFile(name string) ([]byte, error) { return ReadBytes(d.path(name)) }

// ReadDir implements fs.ReadDirFS.
func (d DirFS) ReadDir(name string) ([]fs.DirEntry, error) { return ReadDir(d.path(name)) }

// Stat implements fs.StatFS.
func (d DirFS) Stat(name string) (fs.FileInfo, error) { return Stat(d.path(name)) }

// Open opens a file. Folders are listed with ReadDir.
func (d DirFS) Open(name string) (fs.File, error) {
	data, err := d.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return openFile{Reader: bytes.NewReader(data), path: d.path(name)}, nil
}

type openFile struct {
	*bytes.Reader
	path string
}

func (f openFile) Stat() (fs.FileInfo, error) { return Stat(f.path) }
func (f openFile) Close() error               { return nil }

// PeekListed is Peek for an entry that PeekDir gave as a regular file, which no link can lead out
// of the repository. It reads into a buffer, since an index reads thousands of files once.
func PeekListed(path string, buffer *bytes.Buffer) error {
	buffer.Reset()
	// The flag means nothing to a regular file, and saves the four system calls with which Go would try to set it.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := buffer.ReadFrom(io.LimitReader(f, MaxFileSize+1)); err != nil || buffer.Len() <= MaxFileSize {
		return err
	}
	return &Error{Place: Line(path, 1), Message: TooLarge}
}
