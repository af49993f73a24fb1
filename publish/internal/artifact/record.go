package artifact

import (
	"context"
	"encoding/json"
	"errors"
	"maps"

	"github.com/google/go-containerregistry/pkg/name"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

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

// records reads the records that are attached to a manifest. faults says why others could not be read.
func records(ctx context.Context, client *oci.Client, subject name.Digest) (found []publish.Record, faults []error, err error) {
	referrers, err := client.Referrers(ctx, subject, publish.RecordType)
	if err != nil {
		return nil, nil, err
	}
	for _, referrer := range referrers {
		switch record, err := readRecord(ctx, client, subject, referrer.Digest.String()); {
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
