package oci

import (
	"bytes"
	"fmt"
	"io"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// NewImage returns a manifest and the blobs that it names as a value to push.
func NewImage(rawManifest []byte, blobs ...[]byte) (v1.Image, error) {
	manifest, err := v1.ParseManifest(bytes.NewReader(rawManifest))
	if err != nil {
		return nil, err
	}
	byDigest := map[v1.Hash][]byte{}
	for _, blob := range blobs {
		byDigest[Sum(blob)] = blob
	}
	read := func(blob v1.Descriptor) ([]byte, error) { return byDigest[blob.Digest], nil }
	return partial.CompressedToImage(image{raw: rawManifest, manifest: manifest, read: read})
}

// image is a manifest and a way to read its blobs.
type image struct {
	raw      []byte
	manifest *v1.Manifest
	read     func(v1.Descriptor) ([]byte, error)
}

func (i image) RawManifest() ([]byte, error)   { return i.raw, nil }
func (i image) RawConfigFile() ([]byte, error) { return i.read(i.manifest.Config) }

func (i image) MediaType() (types.MediaType, error) {
	if i.manifest.MediaType == "" {
		return types.OCIManifestSchema1, nil
	}
	return i.manifest.MediaType, nil
}

func (i image) LayerByDigest(digest v1.Hash) (partial.CompressedLayer, error) {
	for _, blob := range append([]v1.Descriptor{i.manifest.Config}, i.manifest.Layers...) {
		if blob.Digest == digest {
			return layer{blob, i.read}, nil
		}
	}
	return nil, fmt.Errorf("the image has no layer %s", digest)
}

type layer struct {
	blob v1.Descriptor
	read func(v1.Descriptor) ([]byte, error)
}

func (l layer) Digest() (v1.Hash, error)            { return l.blob.Digest, nil }
func (l layer) Size() (int64, error)                { return l.blob.Size, nil }
func (l layer) MediaType() (types.MediaType, error) { return l.blob.MediaType, nil }

func (l layer) Compressed() (io.ReadCloser, error) {
	data, err := l.read(l.blob)
	return io.NopCloser(bytes.NewReader(data)), err
}
