package release

import (
	"context"
	"errors"
	"maps"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/cuegate/cuegate/internal/functionimage"
	"github.com/cuegate/cuegate/internal/oci"
	"github.com/cuegate/cuegate/publish"
)

const (
	recordFile    = "release.json"
	maxRecordSize = 1 << 20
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
func (p *Publisher) PushFunction(ctx context.Context, tag name.Tag, function functionimage.Package, referrers ...oci.Artifact) (publish.Artifact, error) {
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

// keepRecord lets the first record of a release stand when the same content comes from another commit.
func (p *Publisher) keepRecord(ctx context.Context, r *Release) error {
	var attached []publish.Record
	_, err := p.ask(func() (err error) {
		attached, _, err = records(ctx, p.Client, r.configuration.pinned())
		return err
	})
	for _, record := range attached {
		if record.Configuration == r.Record.Configuration && record.Function == r.Record.Function && record.Module.Artifact == r.Record.Module.Artifact &&
			maps.Equal(digests(record.Module.Dependencies), digests(r.Record.Module.Dependencies)) {
			r.Record = record
			break
		}
	}
	return err
}

func recordArtifact(record publish.Record) (oci.Artifact, error) {
	data, err := record.JSON()
	file := oci.File{MediaType: publish.RecordType, Data: data, Annotations: map[string]string{"org.opencontainers.image.title": recordFile}}
	return oci.Artifact{Type: publish.RecordType, Files: []oci.File{file}}, err
}

// records reads the records that are attached to a manifest. faults says why others could not be read.
func records(ctx context.Context, client *oci.Client, subject name.Digest) (found []publish.Record, faults []error, err error) {
	referrers, err := client.Referrers(ctx, subject, publish.RecordType)
	if err != nil {
		return nil, nil, err
	}
	for _, referrer := range referrers {
		switch record, err := readRecord(ctx, client, subject, referrer.Digest.String()); {
		case cannotTell(err):
			return nil, nil, err
		case err != nil:
			faults = append(faults, err)
		default:
			found = append(found, record)
		}
	}
	return found, faults, nil
}

func readRecord(ctx context.Context, client *oci.Client, subject name.Digest, digest string) (publish.Record, error) {
	stored, _, err := client.Artifact(ctx, subject.Context().Digest(digest), maxRecordSize)
	switch {
	case err != nil:
		return publish.Record{}, err
	case stored.Subject == nil || stored.Subject.Digest.String() != subject.DigestStr():
		return publish.Record{}, errors.New("a release record that is listed for it belongs to another manifest")
	case len(stored.Files) != 1:
		return publish.Record{}, errors.New("a release record does not consist of one file")
	}
	return publish.ParseRecord(stored.Files[0].Data)
}

// cannotTell reports whether an error says nothing of what the registry holds.
func cannotTell(err error) bool {
	return errors.Is(err, oci.ErrDenied) || errors.Is(err, oci.ErrUnreachable) || errors.Is(err, oci.ErrOffline) || errors.Is(err, context.Canceled)
}
