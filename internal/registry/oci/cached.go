package oci

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// Resolve returns the digest of a reference. A tag is looked up once and then
// read from the cache, until Options.Refresh is set.
func (c *Client) Resolve(ctx context.Context, ref name.Reference) (name.Digest, error) {
	if digest, ok := ref.(name.Digest); ok {
		return digest, nil
	}
	cache, err := c.cache()
	if err != nil {
		return name.Digest{}, err
	}
	digest, ok := cache.Lookup(ref.Name())
	if !ok || (c.options.Refresh && !c.options.Offline) {
		if digest, err = c.Reresolve(ctx, ref); err != nil {
			return name.Digest{}, err
		}
	}
	return ref.Context().Digest(digest.String()), nil
}

// Reresolve asks the registry what a tag points at now, and keeps the answer for Resolve.
func (c *Client) Reresolve(ctx context.Context, ref name.Reference) (v1.Hash, error) {
	cache, err := c.cache()
	if err != nil {
		return v1.Hash{}, err
	}
	descriptor, err := c.Get(ctx, ref)
	if err != nil {
		return v1.Hash{}, err
	}
	if _, ok := cache.Read(descriptor.Digest); !ok {
		if err := cache.Write(descriptor.Manifest); err != nil {
			return v1.Hash{}, err
		}
	}
	return descriptor.Digest, cache.Record(ref.Name(), descriptor.Digest)
}

// Manifest returns the verified bytes of a manifest or an index.
func (c *Client) Manifest(ctx context.Context, ref name.Digest) ([]byte, error) {
	return c.cached(ref, func() ([]byte, error) {
		descriptor, err := c.Get(ctx, ref)
		if err != nil {
			return nil, err
		}
		return descriptor.Manifest, nil
	})
}

// Blob returns the verified bytes of a layer or a config, as they are stored.
func (c *Client) Blob(ctx context.Context, repo name.Repository, blob v1.Descriptor) ([]byte, error) {
	ref := repo.Digest(blob.Digest.String())
	if blob.Size > maxBlobSize {
		return nil, Classify(ref.String(), tooLarge(maxBlobSize))
	}
	return c.cached(ref, func() ([]byte, error) {
		data, err := c.download(ctx, ref, blob.Size)
		return data, Classify(ref.String(), err)
	})
}

func (c *Client) download(ctx context.Context, ref name.Digest, size int64) ([]byte, error) {
	layer, err := remote.Layer(ref, c.remote(ctx)...)
	if err != nil {
		return nil, err
	}
	body, err := layer.Compressed()
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(io.LimitReader(body, size+1))
}

func (c *Client) cached(ref name.Digest, download func() ([]byte, error)) ([]byte, error) {
	digest, err := v1.NewHash(ref.DigestStr())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ref, err)
	}
	cache, err := c.cache()
	if err != nil {
		return nil, err
	}
	if data, ok := cache.Read(digest); ok {
		return data, nil
	}
	data, err := download()
	if err != nil {
		return nil, err
	}
	if Sum(data) != digest {
		return nil, fmt.Errorf("%s: the registry sent content that does not match this digest", ref)
	}
	return data, cache.Write(data)
}

// Image returns an image whose layers are read through the cache, each when first asked for.
// Of an index it returns linux/amd64, as Crossplane does, or else the first image.
func (c *Client) Image(ctx context.Context, ref name.Reference) (v1.Image, error) {
	return c.ImageFor(ctx, ref, "amd64")
}

// ImageFor is Image for Linux on another architecture.
func (c *Client) ImageFor(ctx context.Context, ref name.Reference, architecture string) (v1.Image, error) {
	digest, err := c.Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	raw, err := c.Manifest(ctx, digest)
	if err != nil {
		return nil, err
	}
	if index, err := v1.ParseIndexManifest(bytes.NewReader(raw)); err == nil && len(index.Manifests) > 0 {
		chosen := index.Manifests[0]
		for _, image := range index.Manifests {
			if image.Platform != nil && image.Platform.Satisfies(v1.Platform{OS: "linux", Architecture: architecture}) {
				chosen = image
				break
			}
		}
		if raw, err = c.Manifest(ctx, ref.Context().Digest(chosen.Digest.String())); err != nil {
			return nil, err
		}
	}
	manifest, err := v1.ParseManifest(bytes.NewReader(raw))
	if err != nil || manifest.Config.Digest.Hex == "" {
		return nil, fmt.Errorf("%s is not an OCI image", ref)
	}
	read := func(blob v1.Descriptor) ([]byte, error) { return c.Blob(ctx, ref.Context(), blob) }
	return partial.CompressedToImage(image{raw: raw, manifest: manifest, read: read})
}
