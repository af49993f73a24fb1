package artifact

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/publish"
	"github.com/cuegate/cuegate/publish/internal/modpack"
)

// keepRelease lets a release stand that another version of cuegate made of the same source. That one has another
// function, and may word the XRD differently, so its Configuration never equals ours. The release becomes the published one.
func (p *Publisher) keepRelease(ctx context.Context, r *Release) (stands bool, err error) {
	digest, found, err := p.digestOf(ctx, r.configuration.ref)
	if err != nil || !found || digest == r.configuration.digest {
		return false, err
	}
	published := r.configuration.ref.Context().Digest(digest.String())
	attached, _, err := records(ctx, p.Client, published)
	if err != nil {
		return false, err
	}
	i := slices.IndexFunc(attached, func(record publish.Record) bool {
		return record.Configuration.Digest == digest.String() && isOtherBuildOf(record, r.Record)
	})
	if i < 0 {
		return false, nil
	}
	record := attached[i]
	differing := p.differing(ctx, r.configuration, digest)
	if err := p.installAsPublished(ctx, r, record, published); err != nil {
		return false, err
	}
	p.Progress("warning: cuegate %s has published %s from the same source, and that release is kept; this build differs in: %s",
		record.Source.Builder, record.Configuration.Ref, modpack.Listing(differing))
	r.Record = record
	return true, nil
}

func isOtherBuildOf(published, ours publish.Record) bool {
	if published.Source.Builder == ours.Source.Builder || published.Configuration.Ref != ours.Configuration.Ref {
		return false
	}
	// A release with no module has no digest of its source.
	if ours.Module.Ref == "" {
		return ours.Source.Commit != "" && published.Source.Commit == ours.Source.Commit && !published.Source.Dirty && !ours.Source.Dirty
	}
	// Another repository means that --embed or --function-ref has changed.
	return published.Module.Artifact == ours.Module.Artifact && repositoryOf(published.Function) == repositoryOf(ours.Function) &&
		maps.Equal(digests(published.Module.Dependencies), digests(ours.Module.Dependencies))
}

func repositoryOf(a publish.Artifact) string {
	repository, _, _ := strings.Cut(a.Pinned(), "@")
	return repository
}

// installAsPublished makes the manifests name what the published Configuration depends on.
func (p *Publisher) installAsPublished(ctx context.Context, r *Release, record publish.Record, published name.Digest) error {
	stream, err := readPackage(ctx, p.Client, published)
	if err != nil {
		return err
	}
	var meta xpkg.MetaDocument
	if err := stream.Decode(xpkg.KindConfiguration, &meta); err != nil {
		return err
	}
	r.install.configurationName = meta.Name
	if r.function == nil {
		return nil
	}

	ref, refErr := p.Client.Reference(record.Function.Ref)
	digest, digestErr := v1.NewHash(record.Function.Digest)
	if err := errors.Join(refErr, digestErr); err != nil {
		return err
	}
	fn := &builtFunction{artifact: &artifact{ref: ref, digest: digest}}
	for _, dependency := range meta.Dependencies() {
		if dependency.Package == ref.Context().Name() {
			fn.version = dependency.Version
		}
	}
	r.install.functionName = cmp.Or(meta.Annotations[functionNameAnnotation], xpkg.ObjectName(ref.Context()))
	r.install.functionPackage = fn.installed()
	return nil
}
