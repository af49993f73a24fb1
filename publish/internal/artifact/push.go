package artifact

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/publish"
)

// Push writes a release, unless one of its tags holds other content. The Configuration is tagged only when all
// that it needs is there, and every step may be repeated, so running it again completes an interrupted push.
func (p *Publisher) Push(ctx context.Context, r *Release) error {
	if err := p.link(ctx, r.configuration, r.Record.Source); err != nil {
		return err
	}
	r.Record.Configuration = r.configuration.recorded()
	if stands, err := p.keepRelease(ctx, r); stands || err != nil {
		return err
	}
	for _, a := range r.artifacts() {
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
	err := p.write(ctx, r)
	if errors.Is(err, oci.ErrAbsent) {
		return fmt.Errorf("%w; if the registry does not create repositories, as ECR does not, create these and run this again: %s", err, r.repositories())
	}
	return err
}

// artifacts are in the order in which they are written.
func (r *Release) artifacts() []*artifact {
	if r.module == nil {
		return []*artifact{r.configuration}
	}
	return []*artifact{r.module, r.function, r.configuration}
}

func (r *Release) repositories() string {
	var names []string
	for _, a := range r.artifacts() {
		if a.content != nil {
			names = append(names, a.ref.Context().RepositoryStr())
		}
	}
	return strings.Join(names, ", ")
}

func (p *Publisher) write(ctx context.Context, r *Release) error {
	r.configuration.record = &r.Record
	for _, a := range r.artifacts() {
		if err := p.put(ctx, a); err != nil {
			return err
		}
	}
	if r.function == nil {
		return nil
	}
	record, err := recordArtifact(r.Record)
	if err != nil {
		return err
	}
	// A function may be someone else's, and registries have many ways to say so.
	_, err = p.Client.Attach(ctx, r.function.pinned(), record)
	if oci.Rejected(err) {
		p.Progress("notice: the record is not attached to the function: %v", err)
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
	a.referrers = referrers
	p.willWrite(tag.Context())
	if !p.DryRun {
		return a.recorded(), p.put(ctx, a)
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
func (p *Publisher) put(ctx context.Context, a *artifact) error {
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
	for _, referrer := range a.referrers {
		// The release works without these. What is present may be another repository's, and has had its turn.
		_, err := p.Client.Attach(ctx, a.pinned(), referrer)
		if err != nil && !oci.Rejected(err) {
			return err
		}
		if err != nil && !present {
			p.Progress("notice: the %s has no component contract attached: %v", a.role, err)
		}
	}
	if a.record != nil {
		if err := p.storeRecord(ctx, a.pinned(), *a.record); err != nil {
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
