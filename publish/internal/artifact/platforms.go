package artifact

import (
	"bytes"
	"context"
	"errors"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/cuegate/cuegate/internal/registry/oci"
)

// platforms holds the images of a package by platform, such as linux/amd64.
type platforms map[string]v1.Image

func (p platforms) add(image v1.Image, err error) error {
	if err != nil {
		return err
	}
	config, err := image.ConfigFile()
	if err != nil {
		return err
	}
	// Builders list their attestations in an index too, under this platform.
	if config.OS != "unknown" {
		p[config.OS+"/"+config.Architecture] = image
	}
	return nil
}

// pull returns the images that a digest stands for. Their layers are fetched when they are read.
func pull(ctx context.Context, client *oci.Client, ref name.Digest) (platforms, error) {
	raw, err := client.Manifest(ctx, ref)
	if err != nil {
		return nil, err
	}
	images := platforms{}
	index, err := v1.ParseIndexManifest(bytes.NewReader(raw))
	if err != nil || len(index.Manifests) == 0 {
		return images, images.add(client.Image(ctx, ref))
	}
	for _, child := range index.Manifests {
		if err := images.add(client.Image(ctx, ref.Context().Digest(child.Digest.String()))); err != nil {
			return nil, err
		}
	}
	return images, nil
}

func imagesOf(built oci.Content) (platforms, error) {
	images := platforms{}
	if image, ok := built.(v1.Image); ok {
		return images, images.add(image, nil)
	}
	index, ok := built.(v1.ImageIndex)
	if !ok {
		return nil, errors.New("it was not built here")
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	for _, child := range manifest.Manifests {
		if err := images.add(index.Image(child.Digest)); err != nil {
			return nil, err
		}
	}
	return images, nil
}
