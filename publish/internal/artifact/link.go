package artifact

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/mutate"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/publish"
)

// GHCR gives a repository's jobs access to the packages whose source annotation names that repository.
// Without it, a first push from a laptop locks the jobs out.

// webAddress returns the https address of a git remote, however that is written, or "".
func webAddress(remote string) string {
	if !strings.Contains(remote, "://") {
		remote = "ssh://" + strings.Replace(remote, ":", "/", 1) // user@host:path
	}
	parsed, err := url.Parse(remote)
	if err != nil || parsed.Host == "" {
		return ""
	}
	host := parsed.Host
	if !strings.HasPrefix(parsed.Scheme, "http") {
		host = parsed.Hostname()
	}
	return "https://" + host + "/" + strings.TrimSuffix(strings.Trim(parsed.Path, "/"), ".git")
}

func (r Request) moduleAnnotations() map[string]string {
	annotations := map[string]string{}
	if address := webAddress(r.Source.Repository); address != "" {
		annotations[ocispec.AnnotationSource] = address
	}
	maps.Copy(annotations, r.Metadata)
	return annotations
}

// link gives an artifact the source annotation. Where its tag exists, it takes what that has, so
// that the same content from another repository, or from outside git, has the same digest.
func (p *Publisher) link(ctx context.Context, a *artifact, source publish.Source) error {
	own, err := a.content.RawManifest()
	if err != nil || sourceOf(own) != "" {
		return err
	}
	address := webAddress(source.Repository)
	_, err = p.ask(func() error {
		published, err := p.Client.Get(ctx, a.ref)
		if err == nil {
			address = sourceOf(published.Manifest)
		}
		return err
	})
	if err != nil || address == "" {
		return err
	}
	a.content = mutate.Annotations(a.content, map[string]string{ocispec.AnnotationSource: address}).(oci.Content)
	a.digest, err = a.content.Digest()
	return err
}

func sourceOf(rawManifest []byte) string {
	var manifest ocispec.Manifest
	if json.Unmarshal(rawManifest, &manifest) != nil {
		return ""
	}
	return manifest.Annotations[ocispec.AnnotationSource]
}
