package modpack

import (
	"fmt"
	"io/fs"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/cuegate/cuegate/internal/fetch"
	"github.com/cuegate/cuegate/internal/oci"
)

// Image returns a packed module as a value to push.
func Image(m *fetch.Module) (v1.Image, error) {
	packed, err := contents(m)
	if err != nil {
		return nil, err
	}
	declaration, err := fs.ReadFile(packed, moduleFile)
	if err != nil {
		return nil, err
	}
	return partial.CompressedToImage(image{manifest: m.Manifest, layers: map[v1.Hash]v1.Layer{
		oci.Sum(m.Zip):       static.NewLayer(m.Zip, zipType),
		oci.Sum(declaration): static.NewLayer(declaration, moduleFileType),
	}})
}

type image struct {
	manifest []byte
	layers   map[v1.Hash]v1.Layer
}

func (i image) RawManifest() ([]byte, error)      { return i.manifest, nil }
func (image) RawConfigFile() ([]byte, error)      { return []byte(emptyConfig), nil }
func (image) MediaType() (types.MediaType, error) { return types.OCIManifestSchema1, nil }

func (i image) LayerByDigest(digest v1.Hash) (partial.CompressedLayer, error) {
	layer, ok := i.layers[digest]
	if !ok {
		return nil, fmt.Errorf("the module has no layer %s", digest)
	}
	return layer, nil
}

// Digests returns the digest of each of a module's files, by its path.
func Digests(m *fetch.Module) (map[string]v1.Hash, error) {
	packed, err := contents(m)
	if err != nil {
		return nil, err
	}
	digests := map[string]v1.Hash{}
	for _, file := range packed.File {
		if file.FileInfo().IsDir() {
			continue
		}
		data, err := fs.ReadFile(packed, file.Name)
		if err != nil {
			return nil, err
		}
		digests[file.Name] = oci.Sum(data)
	}
	return digests, nil
}
