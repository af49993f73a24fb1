// Package publish holds the release record, which binds the artifacts of one release by digest.
// `cuegate publish` attaches it to them as an OCI referrer, and prints it with --format json.
package publish

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// RecordType is the artifact type of a record's manifest, and the media type of its one layer.
const RecordType = "application/vnd.cuegate.release.v1+json"

// recordVersion is the version of the format. Fields may be added within a version.
const recordVersion = 1

// Record says what one release is made of. It holds no time, so publishing again gives the same bytes.
// The release of a ServiceBundle or a crossplane.yaml has no module and no function.
type Record struct {
	// Version is that of the format, which is 1.
	Version       int      `json:"version"`
	Module        Module   `json:"module,omitzero"`
	Function      Artifact `json:"function,omitzero"`
	Configuration Artifact `json:"configuration"`
	// Contents is set for a Configuration that was written by hand, in the order of its package.yaml.
	Contents []Content `json:"contents,omitempty"`
	Source   Source    `json:"source"`
}

// Content is one object of a Configuration. Digest is that of its YAML document.
type Content struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Digest string `json:"digest"`
}

// Artifact is an OCI reference, and the digest of the manifest that it must lead to.
type Artifact struct {
	Ref    string `json:"ref"`
	Digest string `json:"digest"`
}

// Pinned returns REPOSITORY@DIGEST, which is what signing tools take. It is "" for an absent artifact.
func (a Artifact) Pinned() string {
	if a.Ref == "" {
		return ""
	}
	repository, _, _ := strings.Cut(a.Ref, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository = repository[:colon]
	}
	return repository + "@" + a.Digest
}

// Module is the CUE module of a release.
type Module struct {
	// Name is the module's path@version.
	Name string `json:"name"`
	Artifact
	Dependencies []Dependency `json:"dependencies"`
}

// Dependency is a module that the release's module needs, and where the publisher found it.
type Dependency struct {
	// Name is the module's path@version.
	Name string `json:"name"`
	Artifact
}

// Source says where a release was built from. Outside a git repository it has only Tag and Builder.
type Source struct {
	Repository string `json:"repository,omitempty"`
	Commit     string `json:"commit,omitempty"`
	// Path is the module's folder in the repository.
	Path string `json:"path,omitempty"`
	// Dirty means that the folder was not as committed.
	Dirty bool   `json:"dirty,omitempty"`
	Tag   string `json:"tag,omitempty"`
	// Builder is the version of cuegate. A build that has none is "devel", with a checksum after a plus sign.
	Builder string `json:"builder,omitempty"`
}

// ParseRecord reads a stored record.
func ParseRecord(data []byte) (Record, error) {
	var r Record
	err := json.Unmarshal(data, &r)
	switch {
	case r.Version > recordVersion:
		return Record{}, fmt.Errorf("the release record has version %d, and this cuegate reads only %d: upgrade it", r.Version, recordVersion)
	case err != nil:
		return Record{}, fmt.Errorf("the release record is malformed: %w", err)
	case r.Version != recordVersion:
		return Record{}, errors.New("the release record has no version")
	}
	artifacts := []Artifact{r.Configuration}
	if r.Module.Ref != "" || r.Function.Ref != "" {
		artifacts = append(artifacts, r.Module.Artifact, r.Function)
	}
	for _, dependency := range r.Module.Dependencies {
		artifacts = append(artifacts, dependency.Artifact)
	}
	for _, artifact := range artifacts {
		if _, err := v1.NewHash(artifact.Digest); err != nil || artifact.Ref == "" {
			return Record{}, fmt.Errorf("the release record is malformed: an artifact has the ref %q and the digest %q", artifact.Ref, artifact.Digest)
		}
	}
	return r, nil
}
