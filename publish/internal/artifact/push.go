package artifact

import (
	"context"
	"errors"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/publish"
)

// Push writes a release, unless one of its tags holds other content. The Configuration is tagged only when all
// that it needs is there, and every step may be repeated, so running it again completes an interrupted push.
func (p *Publisher) Push(ctx context.Context, r *Release) error {
	var artifacts []*artifact
	if r.module != nil {
		artifacts = append(artifacts, r.module, r.function)
	}
	for _, a := range append(artifacts, r.configuration) {
		present, err := p.present(ctx, a)
		if err != nil {
			return err
		}
		if p.DryRun {
			p.report(a, present, "would push")
		}
	}
	if err := p.keepRecord(ctx, r); err != nil || p.DryRun {
		return err
	}
	record, err := recordArtifact(r.Record)
	if err != nil {
		return err
	}
	for _, a := range artifacts {
		if err := p.put(ctx, a, a.referrers...); err != nil {
			return err
		}
	}
	if err := p.put(ctx, r.configuration, append(r.configuration.referrers, record)...); err != nil || r.function == nil {
		return err
	}
	// A function may be someone else's, and registries have many ways to say so.
	_, err = p.Client.Attach(ctx, r.function.pinned(), record)
	if errors.Is(err, oci.ErrDenied) || err != nil && r.function.content == nil && !errors.Is(err, oci.ErrUnreachable) && ctx.Err() == nil {
		p.Progress("notice: the record is not attached to the function, where we may not write: %v", err)
		return nil
	}
	return err
}

// PushFunction writes a function on its own, unless its tag holds other content.
func (p *Publisher) PushFunction(ctx context.Context, tag name.Tag, function oci.Content, referrers ...oci.Artifact) (publish.Artifact, error) {
	a, err := newArtifact("function", tag, function)
	if err != nil {
		return publish.Artifact{}, err
	}
	if !p.DryRun {
		return a.recorded(), p.put(ctx, a, referrers...)
	}
	present, err := p.present(ctx, a)
	if err == nil {
		p.report(a, present, "would push")
	}
	return a.recorded(), err
}

// present reports whether an artifact's tag holds it. A tag that holds anything else is refused.
func (p *Publisher) present(ctx context.Context, a *artifact) (bool, error) {
	digest, found, err := p.digestOf(ctx, a.ref)
	switch {
	case err != nil:
		return false, err
	case !found && a.content == nil && !p.blind:
		return false, Refuse("%s %s is not in the registry", a.role, a.ref)
	case found && digest != a.digest:
		return false, p.explainConflict(ctx, a, digest)
	}
	return found || a.content == nil, nil
}

// put writes an artifact, then its referrers, and its tag last. It looks at the tag once more just before
// that, since registries have no way to write a tag only if it is free.
func (p *Publisher) put(ctx context.Context, a *artifact, referrers ...oci.Artifact) error {
	present, err := p.present(ctx, a)
	if err != nil {
		return err
	}
	if !present {
		p.Progress("pushing %s %s", a.role, a.ref)
		if err := p.Client.Push(ctx, a.pinned(), a.content); err != nil {
			return err
		}
	}
	for _, referrer := range referrers {
		_, err := p.Client.Attach(ctx, a.pinned(), referrer)
		// Another repository's token may have pushed a shared function, along with its referrers.
		if err != nil && (!present || a.role != "function" || !errors.Is(err, oci.ErrDenied)) {
			return err
		}
	}
	if !present {
		if _, err := p.present(ctx, a); err != nil {
			return err
		}
		if err := p.Client.Push(ctx, a.ref, a.content); err != nil {
			return err
		}
	}
	p.report(a, present, "pushed")
	return nil
}

func (p *Publisher) report(a *artifact, present bool, verb string) {
	if present {
		verb = "reused"
	}
	p.Progress("%s %s %s (%s)", verb, a.role, a.ref, a.digest)
}
