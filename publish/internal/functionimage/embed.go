package functionimage

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"cuelang.org/go/mod/module"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/registry/modules"
)

func embed(image v1.Image, embedded []*modules.Module) (v1.Image, error) {
	if len(embedded) == 0 {
		return image, nil
	}
	store, err := modules.Embed(embedded...)
	if err != nil {
		return nil, err
	}
	files := map[string]xpkg.File{}
	for name, data := range store {
		files[path.Join(modules.EmbeddedDir, name)] = xpkg.File{Data: data}
	}
	layer, err := xpkg.Layer(files)
	if err != nil {
		return nil, err
	}
	return xpkg.Append(image, map[string]string{embeddedAnnotation: embedded[0].Version.String()}, layer)
}

// Unembed writes an image's embedded modules under dir, and returns the folder for fetch.Options.Embedded,
// or "" if it has none.
func Unembed(image v1.Image, dir string) (string, error) {
	manifest, err := image.Manifest()
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(manifest.Layers, func(layer v1.Descriptor) bool { return layer.Annotations[embeddedAnnotation] != "" })
	if i < 0 {
		return "", nil
	}
	layer, err := image.LayerByDigest(manifest.Layers[i].Digest)
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, modules.EmbeddedDir), xpkg.Walk(layer, func(header *tar.Header, content io.Reader) error {
		// These are modules' files, and CUE's rule for those holds on every system.
		if err := module.CheckFilePath(header.Name); err != nil {
			return fmt.Errorf("an embedded file: %w", err)
		}
		return write(filepath.Join(dir, filepath.FromSlash(header.Name)), content)
	})
}

func write(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
