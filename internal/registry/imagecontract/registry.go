package imagecontract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

// ArtifactType marks a contract among an image's referrers.
const ArtifactType = "application/vnd.fluxlint.contract.v1+yaml"

const (
	layerType         = "application/vnd.fluxlint.contract.layer.v1+yaml"
	titleAnnotation   = "org.opencontainers.image.title"
	createdAnnotation = "org.opencontainers.image.created"
	// createdLayout has a fixed width, since readers compare these times as text.
	createdLayout = "2006-01-02T15:04:05.000000000Z"
	// maxAttached bounds the requests that one image can cause.
	maxAttached = 200
)

// ErrMalformed marks a contract that the registry served, and that cannot be used.
var ErrMalformed = errors.New("its contract cannot be used")

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))
}

// Artifact returns a contract as a referrer that has the same digest whenever it is built.
// It is dated 1970, so that a contract which someone pushes replaces it.
func Artifact(data []byte) oci.Artifact { return artifact(data, time.Unix(0, 0)) }

func artifact(data []byte, created time.Time) oci.Artifact {
	return oci.Artifact{
		Type:        ArtifactType,
		Files:       []oci.File{{MediaType: layerType, Data: data}},
		Annotations: map[string]string{titleAnnotation: FileName, createdAnnotation: created.UTC().Format(createdLayout)},
	}
}

// Push attaches the contract in a file to an image, and returns the artifact's reference.
// Where the image has the same contract already, nothing is written.
func Push(ctx context.Context, client *oci.Client, image name.Reference, file string) (name.Digest, error) {
	data, err := source.ReadBytes(file)
	if err != nil {
		return name.Digest{}, err
	}
	// Readers that take no byte order mark or UTF-16 must be able to read it too.
	data = source.Text(data)
	if _, err := Parse(file, data); err != nil {
		return name.Digest{}, err
	}
	subject, err := resolve(ctx, client, image)
	if errors.Is(err, oci.ErrAbsent) {
		return name.Digest{}, fmt.Errorf("%w; push the image before its contract", err)
	} else if err != nil {
		return name.Digest{}, err
	}

	// A broken contract must not stand in the way of the one that fixes it.
	current, err := newest(ctx, client, subject)
	if err != nil && !errors.Is(err, ErrMalformed) {
		return name.Digest{}, fmt.Errorf("%s: %w", image, err)
	}
	if current == nil || !current.holds(data) {
		created := time.Now()
		if current != nil {
			if earlier, err := time.Parse(time.RFC3339Nano, current.created); err == nil && !created.After(earlier.Add(time.Second)) {
				created = earlier.Add(time.Second)
			}
		}
		if _, err := client.Attach(ctx, subject, artifact(data, created)); err != nil {
			return name.Digest{}, fmt.Errorf("attach the contract to %s: %w", image, err)
		}
		if current, err = newest(ctx, client, subject); err != nil {
			return name.Digest{}, fmt.Errorf("read the contract of %s back: %w", image, err)
		}
		if current == nil || !current.holds(data) {
			return name.Digest{}, fmt.Errorf("the registry took the contract, but does not list it as the newest of %s", image)
		}
	}
	return current.ref, remember(client, data, image, subject)
}

// Pull asks the registry for an image's contract, and returns nil if it has none.
// The answer replaces the one in the cache. Its errors name the image.
func Pull(ctx context.Context, client *oci.Client, image name.Reference) ([]byte, error) {
	subject, err := resolve(ctx, client, image)
	if err != nil {
		return nil, err
	}
	found, err := newest(ctx, client, subject)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", image, err)
	}
	var data []byte
	if found != nil {
		if data, err = found.read(ctx, client); err != nil {
			return nil, fmt.Errorf("%s: %w", image, err)
		}
	}
	if err := remember(client, data, image, subject); err != nil {
		return nil, fmt.Errorf("%s: %w", image, err)
	}
	return data, nil
}

// Cached is Pull behind the cache.
func Cached(ctx context.Context, client *oci.Client, image name.Reference) ([]byte, error) {
	store, err := client.Cache()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", image, err)
	}
	if digest, known := store.Lookup(cacheName(image)); known {
		if data, ok := store.Read(digest); ok {
			return data, nil
		}
	}
	return Pull(ctx, client, image)
}

// Attached parses what Pull or Cached returned for an image, or returns nil if that was nothing.
func Attached(image string, data []byte) (*Contract, error) {
	if len(data) == 0 {
		return nil, nil
	}
	c, err := Parse(FileName, data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", image, malformed("%v", err))
	}
	c.Source = "the contract of " + image
	c.Image = image
	c.Place = nowhere
	return c, nil
}

func cacheName(image name.Reference) string { return "contract " + image.Name() }

// remember keeps "no contract" as no bytes. Failures are never kept, so a corrected contract is seen at once.
func remember(client *oci.Client, data []byte, names ...name.Reference) error {
	store, err := client.Cache()
	if err != nil {
		return err
	}
	err = store.Write(data)
	for _, image := range names {
		if err == nil {
			err = store.Record(cacheName(image), oci.Sum(data))
		}
	}
	return err
}

// resolve asks even about a digest, since a registry lists no referrers for an image that it lacks.
func resolve(ctx context.Context, client *oci.Client, image name.Reference) (name.Digest, error) {
	digest, err := client.Digest(ctx, image)
	return image.Context().Digest(digest.String()), err
}

// stored is the manifest of a contract.
type stored struct {
	ref     name.Digest
	created string
	layers  []v1.Descriptor
}

func (s *stored) holds(data []byte) bool {
	return len(s.layers) == 1 && s.layers[0].Digest == oci.Sum(data)
}

// newest returns the contract with the greatest time of creation, or nil.
func newest(ctx context.Context, client *oci.Client, subject name.Digest) (*stored, error) {
	listed, err := client.Referrers(ctx, subject, ArtifactType)
	if err != nil || len(listed) == 0 {
		return nil, err
	}
	if len(listed) > maxAttached {
		return nil, malformed("%d contracts are attached, and the limit is %d; delete the old ones", len(listed), maxAttached)
	}
	var best *stored
	for _, descriptor := range listed {
		ref := subject.Context().Digest(descriptor.Digest.String())
		raw, err := client.Manifest(ctx, ref)
		if errors.Is(err, oci.ErrAbsent) {
			continue // Without the referrers API, what is deleted stays on the list.
		} else if err != nil {
			return nil, err
		}
		manifest, err := v1.ParseManifest(bytes.NewReader(raw))
		if err != nil {
			return nil, malformed("%s is not an OCI manifest", ref)
		}
		if created := manifest.Annotations[createdAnnotation]; best == nil || created > best.created {
			layers := slices.DeleteFunc(manifest.Layers, func(layer v1.Descriptor) bool { return layer.MediaType != layerType })
			best = &stored{ref: ref, created: created, layers: layers}
		}
	}
	if best == nil {
		return nil, malformed("the registry lists it, but does not have it")
	}
	return best, nil
}

func (s *stored) read(ctx context.Context, client *oci.Client) ([]byte, error) {
	if len(s.layers) != 1 {
		return nil, malformed("expected one layer of type %s, found %d", layerType, len(s.layers))
	}
	if size := s.layers[0].Size; size < 0 || size > maxSize {
		return nil, malformed("it has %d bytes, and the limit is %d MiB", size, maxSize>>20)
	}
	data, err := client.Blob(ctx, s.ref.Context(), s.layers[0])
	if errors.Is(err, oci.ErrAbsent) {
		return nil, malformed("the registry lists it, but does not have it")
	} else if err != nil {
		return nil, err
	}
	if _, err := Parse(FileName, data); err != nil {
		return nil, malformed("%v", err)
	}
	return data, nil
}
