package modules

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cuelang.org/go/mod/module"
	"cuelang.org/go/mod/modzip"
)

// The limits are below CUE's own, since the function's server reads archives outside any worker.
const (
	maxFiles = 100_000
	// maxSize bounds a module both packed and unpacked.
	maxSize           = 128 << 20
	maxModuleFileSize = 256 << 10
	// maxPathWork bounds the sum of each path's length times its depth. CUE's check keeps every parent of every path.
	maxPathWork = 32 << 20
)

const moduleFile = "cue.mod/module.cue"

// archive is the files of a module's zip, by their slash-separated paths.
// Every entry is a plain file, whatever its mode says, so no link is ever created.
type archive map[string]*zip.File

var errTooLarge = fmt.Errorf("the module is larger than the limit of %d MiB", maxSize>>20)

// CheckArchive returns why the function would refuse a module's zip, or nil.
func CheckArchive(version module.Version, data []byte) error {
	_, err := openArchive(version, data)
	return err
}

func openArchive(version module.Version, data []byte) (archive, error) {
	// Entries are counted by their signature, since a reader would hold all of them first.
	if bytes.Count(data, []byte("PK\x01\x02")) > maxFiles {
		return nil, fmt.Errorf("the module has more than the limit of %d files", maxFiles)
	}
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("the archive is not a valid CUE module: %w", err)
	}
	files := archive{}
	room := uint64(maxSize)
	pathWork := 0
	for _, file := range reader.File {
		pathWork += len(file.Name) * strings.Count(file.Name, "/")
		switch {
		case pathWork > maxPathWork:
			return nil, errors.New("the module's folders are too deep")
		case len(data) > maxSize, file.UncompressedSize64 > room:
			return nil, errTooLarge
		case file.Name == moduleFile && file.UncompressedSize64 > maxModuleFileSize:
			return nil, fmt.Errorf("%s is larger than the limit of %d KiB", moduleFile, maxModuleFileSize>>10)
		case !strings.HasSuffix(file.Name, "/"):
			files[file.Name], room = file, room-file.UncompressedSize64
		}
	}
	// CheckZip refuses names that collide, and paths that leave the folder on any system.
	if _, _, _, err := modzip.CheckZip(version, bytes.NewReader(data), int64(len(data))); err != nil {
		return nil, fmt.Errorf("the archive is not a valid CUE module: %w", err)
	}
	return files, nil
}

func (a archive) read(name string) ([]byte, error) {
	file, ok := a[name]
	if !ok {
		return nil, fmt.Errorf("the archive has no %s", name)
	}
	reader, err := file.Open() // fails on reading more than the size that was checked
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}

// equal reports whether dir holds these files and no others.
func (a archive) equal(dir string) bool {
	differs := errors.New("differs")
	found := 0
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		want, err := a.read(name)
		if err != nil || !entry.Type().IsRegular() {
			return differs
		}
		got, err := os.ReadFile(filepath.Join(dir, filepath.FromSlash(name)))
		if err != nil || !bytes.Equal(got, want) {
			return differs
		}
		found++
		return nil
	})
	return err == nil && found == len(a)
}

// replace makes dir hold these files. The folder appears whole, and another process may be doing the same.
func (a archive) replace(dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), ".partial")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	fresh := filepath.Join(scratch, "new")
	for name := range a {
		data, err := a.read(name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		path := filepath.Join(fresh, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o644); err != nil {
			return err
		}
	}
	if os.Rename(fresh, dir) == nil || a.equal(dir) {
		return nil
	}
	_ = os.Rename(dir, filepath.Join(scratch, "damaged")) // if this fails, so does the next line
	if err := os.Rename(fresh, dir); err != nil && !a.equal(dir) {
		return err
	}
	return nil
}
