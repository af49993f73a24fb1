package artifact

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/publish/internal/modpack"
)

// parts maps the name of a file, or of some other part of an artifact, to its digest.
type parts = map[string]v1.Hash

func (a *artifact) conflict(differing []string) error {
	return Refuse("%s %s is published with other content: %s; %s", a.role, a.ref, modpack.Listing(differing), a.remedy)
}

// explainConflict refuses an artifact whose tag holds another, and names what differs where both can be read.
func (p *Publisher) explainConflict(ctx context.Context, a *artifact, published v1.Hash) error {
	return a.conflict(p.differing(ctx, a, published))
}

func (p *Publisher) differing(ctx context.Context, a *artifact, published v1.Hash) []string {
	differing, err := p.compare(ctx, a, published)
	if err != nil || len(differing) == 0 {
		return []string{fmt.Sprintf("%s instead of %s", published, a.digest)}
	}
	return differing
}

func (p *Publisher) compare(ctx context.Context, a *artifact, published v1.Hash) ([]string, error) {
	theirs, err := pull(ctx, p.Client, a.ref.Context().Digest(published.String()))
	if err != nil {
		return nil, err
	}
	ours, err := imagesOf(a.content)
	if err != nil {
		return nil, err
	}
	var differing []string
	for _, platform := range slices.Sorted(maps.Keys(theirs)) {
		if ours[platform] == nil {
			differing = append(differing, platform+" (removed)")
			continue
		}
		before, beforeErr := partsOf(theirs[platform])
		after, afterErr := partsOf(ours[platform])
		if err := errors.Join(beforeErr, afterErr); err != nil {
			return nil, err
		}
		differing = append(differing, differences(before, after)...)
	}
	for platform := range ours {
		if theirs[platform] == nil {
			differing = append(differing, platform+" (added)")
		}
	}
	slices.Sort(differing)
	return slices.Compact(differing), nil
}

func differences(before, after parts) []string {
	var differing []string
	for name, digest := range after {
		if old, ok := before[name]; !ok {
			differing = append(differing, name+" (added)")
		} else if old != digest {
			differing = append(differing, name+" (changed)")
		}
	}
	for name := range before {
		if _, ok := after[name]; !ok {
			differing = append(differing, name+" (removed)")
		}
	}
	slices.Sort(differing)
	return differing
}

// partsOf lists an image's files, with each document of a package apart, and its labels.
func partsOf(image v1.Image) (parts, error) {
	config, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	found := parts{}
	for key, value := range config.Config.Labels {
		found["label "+key] = oci.Sum([]byte(value))
	}
	layers, err := image.Layers()
	if err != nil {
		return nil, err
	}
	for _, layer := range layers {
		err := xpkg.Walk(layer, func(header *tar.Header, content io.Reader) (err error) {
			if header.Name != xpkg.StreamFile {
				found[header.Name], _, err = v1.SHA256(content)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return found, addDocuments(found, image)
}

func addDocuments(found parts, image v1.Image) error {
	stream, err := xpkg.Read(image)
	if err != nil {
		return err
	}
	documents, err := stream.Documents()
	for _, document := range documents {
		found[fmt.Sprintf("the %s in %s", document.Kind, xpkg.StreamFile)] = oci.Sum(document.YAML)
	}
	return err
}
