package crds

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/cuegate/cuegate/internal/source"
)

// maxPackage is the most that Crossplane reads of a package's stream.
const maxPackage = 200 << 20

// Package returns a folder, in the cache, with the documents of a Crossplane package,
// and the digest that the reference stands for.
func (l *Library) Package(ctx context.Context, reference string) (dir string, digest name.Digest, err error) {
	ref, err := l.client.Reference(reference)
	if err != nil {
		return "", digest, err
	}
	if digest, err = l.client.Resolve(ctx, ref); err != nil {
		return "", digest, err
	}
	store, err := l.client.Cache()
	if err != nil {
		return "", digest, err
	}
	hash, err := v1.NewHash(digest.DigestStr())
	if err != nil {
		return "", digest, err
	}
	dir = store.Path("crd-packages/" + hash.Hex)
	l.unpacked.Lock()
	defer l.unpacked.Unlock()
	if source.Exists(dir) {
		return dir, digest, nil
	}
	image, err := l.client.Image(ctx, digest)
	if err != nil {
		return "", digest, err
	}
	stream, err := packageStream(image)
	if err != nil {
		return "", digest, fmt.Errorf("%s: %w", reference, err)
	}
	return dir, digest, writeDocuments(dir, source.Text(stream))
}

// packageStream reads package.yaml from the base layer or, if none is marked, from them all.
func packageStream(image v1.Image) ([]byte, error) {
	manifest, err := image.Manifest()
	if err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return mutate.Extract(image), nil }
	for _, descriptor := range manifest.Layers {
		if descriptor.Annotations["io.crossplane.xpkg"] == "base" {
			layer, err := image.LayerByDigest(descriptor.Digest)
			if err != nil {
				return nil, err
			}
			open = layer.Uncompressed
		}
	}
	files, err := open()
	if err != nil {
		return nil, err
	}
	defer files.Close()
	for archive := tar.NewReader(files); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil, errors.New("this image is not a Crossplane package: it has no package.yaml")
		case err != nil:
			return nil, err
		case path.Base(header.Name) != "package.yaml":
		case header.Size > maxPackage:
			return nil, fmt.Errorf("its package.yaml is larger than Crossplane's limit of %d MiB", maxPackage>>20)
		default:
			return io.ReadAll(archive)
		}
	}
}

// writeDocuments makes dir appear whole, so that two runs may share the cache.
func writeDocuments(dir string, stream []byte) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	temporary, err := os.MkdirTemp(filepath.Dir(dir), "unpacking-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temporary)
	for line, document := range documents(stream) {
		if len(valuesOf(document, "group")) == 0 {
			continue
		}
		if err := os.WriteFile(filepath.Join(temporary, fmt.Sprintf("%09d.yaml", line)), document, 0o644); err != nil {
			return err
		}
	}
	if err := os.Rename(temporary, dir); err != nil && !source.Exists(dir) {
		return err
	}
	return nil
}
