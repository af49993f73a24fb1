package crds

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/source"
)

// FindInPackage returns the definition of a kind in a Crossplane package, or nil.
func (l *Library) FindInPackage(ctx context.Context, reference string, kind schema.GroupKind) (*Definition, error) {
	dir, err := l.packages.Get(reference, func() (string, error) { return l.unpack(ctx, reference) })
	if err != nil {
		return nil, err
	}
	// Crossplane drops a package's unknown keywords too, so they are not checked.
	found, err := l.found.Get(query{dir, kind}, func() (*Definition, error) { return l.find(dir, kind) })
	if err != nil {
		return nil, fmt.Errorf("%s: %w", reference, err)
	}
	return found, nil
}

// unpack returns a folder, in the cache, with the documents of a package.
func (l *Library) unpack(ctx context.Context, reference string) (string, error) {
	ref, err := l.client.Reference(reference)
	if err != nil {
		return "", err
	}
	digest, err := l.client.Resolve(ctx, ref)
	if err != nil {
		return "", err
	}
	store, err := l.client.Cache()
	if err != nil {
		return "", err
	}
	hash, err := v1.NewHash(digest.DigestStr())
	if err != nil {
		return "", err
	}
	dir := store.Path("crd-packages/" + hash.Hex)
	if source.Exists(dir) {
		return dir, nil
	}
	image, err := l.client.Image(ctx, digest)
	if err != nil {
		return "", err
	}
	stream, err := xpkg.Read(image)
	if err != nil {
		return "", fmt.Errorf("%s: %w", reference, err)
	}
	return dir, writeDocuments(dir, source.Text(stream))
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
