package artifact

import (
	"archive/tar"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/publish"
)

const (
	// recordVersion is the version that is written. Package publish reads it, and every earlier one.
	recordVersion = 1
	recordFile    = "release.json"
	maxRecordSize = 1 << 20
)

// MarshalRecord returns a record as it is stored.
func MarshalRecord(record publish.Record) ([]byte, error) {
	data, err := json.MarshalIndent(record, "", "  ")
	return append(data, '\n'), err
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
	data, err := MarshalRecord(record)
	file := oci.File{MediaType: publish.RecordType, Data: data, Annotations: map[string]string{ocispec.AnnotationTitle: recordFile}}
	return oci.Artifact{Type: publish.RecordType, Files: []oci.File{file}}, err
}

// storeRecord attaches a record to a Configuration. Where the registry rejects that, it pushes it as
// a plain image, which every registry takes, under a tag that is new for each record.
func (p *Publisher) storeRecord(ctx context.Context, subject name.Digest, record publish.Record) error {
	referrer, err := recordArtifact(record)
	if err != nil {
		return err
	}
	_, attachErr := p.Client.Attach(ctx, subject, referrer)
	if !oci.Rejected(attachErr) {
		return attachErr
	}
	data := referrer.Files[0].Data
	image, err := recordImage(data)
	if err != nil {
		return err
	}
	tag := subject.Context().Tag(recordTagPrefix(subject) + oci.Sum(data).Hex[:12])
	p.Progress("notice: the record is kept under the tag %s, since it cannot be attached: %v", tag.TagStr(), attachErr)
	if _, found, err := p.digestOf(ctx, tag); found || err != nil {
		return err
	}
	return p.Client.Push(ctx, tag, image)
}

func recordTagPrefix(subject name.Digest) string {
	return "record-" + strings.TrimPrefix(subject.DigestStr(), "sha256:") + "-"
}

func recordImage(data []byte) (v1.Image, error) {
	base, baseErr := xpkg.Scratch("amd64", v1.Config{})
	layer, layerErr := xpkg.Layer(map[string]xpkg.File{recordFile: {Data: data}})
	if err := errors.Join(baseErr, layerErr); err != nil {
		return nil, err
	}
	return xpkg.Append(base, nil, layer)
}

// records reads the records of a manifest, attached or under tags. faults says why others could not be read.
func records(ctx context.Context, client *oci.Client, subject name.Digest) (found []publish.Record, faults []error, err error) {
	referrers, referrersErr := client.Referrers(ctx, subject, publish.RecordType)
	tags, tagsErr := client.Tags(ctx, subject.Context())
	var reads []func() (publish.Record, error)
	for _, referrer := range referrers {
		reads = append(reads, func() (publish.Record, error) { return readRecord(ctx, client, subject, referrer.Digest.String()) })
	}
	for _, tag := range tags {
		if strings.HasPrefix(tag, recordTagPrefix(subject)) {
			reads = append(reads, func() (publish.Record, error) { return readTaggedRecord(ctx, client, subject.Context().Tag(tag)) })
		}
	}
	// A registry may reject one way of listing. A denial counts only if the other way shows nothing.
	for _, err := range []error{referrersErr, tagsErr} {
		if err != nil && !oci.Rejected(err) || errors.Is(err, oci.ErrDenied) && len(reads) == 0 {
			return nil, nil, err
		}
	}
	for _, read := range reads {
		record, err := read()
		switch {
		case oci.CannotTell(err):
			return nil, nil, err
		case err != nil:
			faults = append(faults, err)
		default:
			found = append(found, record)
		}
	}
	return found, faults, nil
}

func readTaggedRecord(ctx context.Context, client *oci.Client, tag name.Tag) (publish.Record, error) {
	digest, err := client.Digest(ctx, tag)
	if err != nil {
		return publish.Record{}, err
	}
	image, err := client.Image(ctx, tag.Context().Digest(digest.String()))
	if err != nil {
		return publish.Record{}, err
	}
	layers, err := image.Layers()
	if err != nil || len(layers) != 1 {
		return publish.Record{}, cmp.Or(err, fmt.Errorf("the release record at %s does not consist of one layer", tag))
	}
	var data []byte
	err = xpkg.Walk(layers[0], func(_ *tar.Header, content io.Reader) (err error) {
		data, err = io.ReadAll(io.LimitReader(content, maxRecordSize))
		return cmp.Or(err, fs.SkipAll)
	})
	if err != nil {
		return publish.Record{}, err
	}
	return publish.ParseRecord(data)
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
