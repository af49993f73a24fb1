package stdlib

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

// maxSize bounds the files of an artifact, together.
const maxSize = 32 << 20

// Locate returns what Load takes for a stdlib that a file in dir names. A folder is told from an
// OCI reference by how it starts, so that the answer does not depend on what exists.
func Locate(text, dir string) string {
	if text == "." || text == ".." || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../") {
		return filepath.Join(dir, filepath.FromSlash(text))
	}
	return text
}

// Loader loads each stdlib once, however many bundles share it.
type Loader struct {
	client *oci.Client
	loaded memo.Map[string, loaded]
}

type loaded struct {
	lib *Stdlib
	err error
}

// NewLoader returns a loader that reads artifacts through the client's cache.
func NewLoader(client *oci.Client) *Loader { return &Loader{client: client} }

// Load reads the stdlib in an absolute folder, or at an OCI reference.
func (l *Loader) Load(ctx context.Context, location string) (*Stdlib, error) {
	result := l.loaded.Get(location, func() loaded {
		lib, err := l.open(ctx, location)
		if err == nil {
			err = lib.load()
		}
		if err != nil {
			return loaded{err: err}
		}
		return loaded{lib: lib}
	})
	return result.lib, result.err
}

func (l *Loader) open(ctx context.Context, location string) (*Stdlib, error) {
	if filepath.IsAbs(location) {
		return folder(location)
	}
	ref, err := l.client.Reference(strings.TrimPrefix(location, "oci://"))
	if err != nil {
		return nil, fmt.Errorf("%w; a folder starts with ./ or ../", err)
	}
	artifact, digest, err := l.client.Artifact(ctx, ref, maxSize)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, file := range artifact.Files {
		files[path.Clean(file.Annotations[ocispec.AnnotationTitle])] = file.Data
	}
	return &Stdlib{Origin: digest.Name(), Remote: true, read: func(name string) (yamlfile.Text, error) {
		data, ok := files[name]
		if !ok {
			return yamlfile.Text{}, fs.ErrNotExist
		}
		return yamlfile.Text{File: name, Data: source.Text(data)}, nil
	}}, nil
}

func folder(dir string) (*Stdlib, error) {
	if info, err := source.Stat(dir); err != nil || !info.IsDir() {
		return nil, errors.New("there is no such folder")
	}
	return &Stdlib{Origin: dir, read: func(name string) (yamlfile.Text, error) {
		// An input ends up in a published package, so a link may not lead out of the folder.
		file, err := os.OpenInRoot(dir, filepath.FromSlash(name))
		if err == nil {
			err = file.Close()
		}
		if err != nil {
			return yamlfile.Text{}, err
		}
		return yamlfile.ReadFile(filepath.Join(dir, filepath.FromSlash(name)))
	}}, nil
}
