package oci

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Artifact is content that is not a container image: a few files under a type.
type Artifact struct {
	// Type is the manifest's artifactType. It is the config's media type too, which is all that some registries list.
	Type        string
	Files       []File
	Annotations map[string]string
	// Subject is the manifest that the artifact refers to, if any.
	Subject *v1.Descriptor
}

// File is one layer of an Artifact, stored as it is.
type File struct {
	MediaType   string
	Data        []byte
	Annotations map[string]string
}

// Image returns the artifact as a value to push. Equal artifacts give equal digests.
func (a Artifact) Image() (v1.Image, error) {
	var blobs [][]byte
	describe := func(file File) v1.Descriptor {
		blobs = append(blobs, file.Data)
		return v1.Descriptor{MediaType: types.MediaType(file.MediaType), Size: int64(len(file.Data)), Digest: Sum(file.Data), Annotations: file.Annotations}
	}
	manifest := &v1.Manifest{
		SchemaVersion: 2,
		MediaType:     types.OCIManifestSchema1,
		ArtifactType:  a.Type,
		Config:        describe(File{MediaType: a.Type, Data: []byte("{}")}),
		Annotations:   a.Annotations,
		Subject:       a.Subject,
	}
	for _, file := range a.Files {
		manifest.Layers = append(manifest.Layers, describe(file))
	}
	raw, err := json.Marshal(manifest)
	if err != nil {
		return nil, err
	}
	return NewImage(raw, blobs...)
}

// Artifact reads an artifact through the cache, and returns its digest too.
// It is refused, before any file is fetched, if its files hold more than maxSize bytes.
func (c *Client) Artifact(ctx context.Context, ref name.Reference, maxSize int64) (Artifact, name.Digest, error) {
	digest, err := c.Resolve(ctx, ref)
	if err != nil {
		return Artifact{}, digest, err
	}
	raw, err := c.Manifest(ctx, digest)
	if err != nil {
		return Artifact{}, digest, err
	}
	manifest, err := v1.ParseManifest(bytes.NewReader(raw))
	if err != nil {
		return Artifact{}, digest, fmt.Errorf("%s is not an OCI manifest: %w", ref, err)
	}
	room := maxSize
	for _, blob := range manifest.Layers {
		if blob.Size < 0 || blob.Size > room {
			return Artifact{}, digest, Classify(ref.String(), tooLarge(maxSize))
		}
		room -= blob.Size
	}
	artifact := Artifact{
		Type:        cmp.Or(manifest.ArtifactType, string(manifest.Config.MediaType)),
		Annotations: manifest.Annotations,
		Subject:     manifest.Subject,
	}
	for _, blob := range manifest.Layers {
		data, err := c.Blob(ctx, ref.Context(), blob)
		if err != nil {
			return Artifact{}, digest, err
		}
		artifact.Files = append(artifact.Files, File{MediaType: string(blob.MediaType), Data: data, Annotations: blob.Annotations})
	}
	return artifact, digest, nil
}

// Attach pushes an artifact as a referrer of subject, in the subject's repository, and returns its digest.
// Where the registry has no referrers API it keeps the fallback tag. Attaching again changes nothing.
func (c *Client) Attach(ctx context.Context, subject name.Digest, artifact Artifact) (name.Digest, error) {
	target, err := c.Get(ctx, subject)
	if err != nil {
		return name.Digest{}, err
	}
	if _, err := c.referrers(ctx, subject); err != nil {
		return name.Digest{}, err
	}
	artifact.Subject = &v1.Descriptor{MediaType: target.MediaType, Size: target.Size, Digest: target.Digest}
	image, err := artifact.Image()
	if err != nil {
		return name.Digest{}, err
	}
	digest, err := image.Digest()
	if err != nil {
		return name.Digest{}, err
	}
	ref := subject.Context().Digest(digest.String())
	if err := c.Push(ctx, ref, image); err != nil {
		return name.Digest{}, err
	}
	// Push skips a manifest that exists, so an attempt that stopped before the fallback tag would never be
	// completed. Put always writes.
	listed, err := c.Referrers(ctx, subject, artifact.Type)
	if err != nil || slices.ContainsFunc(listed, func(d v1.Descriptor) bool { return d.Digest == digest }) {
		return ref, err
	}
	return ref, Classify(ref.String(), remote.Put(ref, image, c.remote(ctx)...))
}

// Referrers asks the registry for the artifacts of one type that refer to subject, sorted by digest.
func (c *Client) Referrers(ctx context.Context, subject name.Digest, artifactType string) ([]v1.Descriptor, error) {
	all, err := c.referrers(ctx, subject)
	if errors.Is(err, errNoReferrers) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	referrers := slices.DeleteFunc(all, func(d v1.Descriptor) bool { return d.ArtifactType != artifactType })
	slices.SortFunc(referrers, func(a, b v1.Descriptor) int { return cmp.Compare(a.Digest.Hex, b.Digest.Hex) })
	return referrers, nil
}

var errNoReferrers = errors.New("the registry cannot list referrers")

func (c *Client) referrers(ctx context.Context, subject name.Digest) ([]v1.Descriptor, error) {
	index, err := read(ctx, c, subject.Context(), func(options []remote.Option) (v1.ImageIndex, error) {
		return remote.Referrers(subject, options...)
	})
	if err != nil {
		return nil, Classify(subject.String(), err)
	}
	// GitLab reads the fallback tag, sha256-HEX, as a digest, and answers with the subject itself.
	digest, err := index.Digest()
	if err == nil && digest.String() == subject.DigestStr() {
		return nil, fmt.Errorf("%s: %w", subject, errNoReferrers)
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, Classify(subject.String(), err)
	}
	return manifest.Manifests, nil
}
