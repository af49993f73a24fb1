// Package artifact builds the artifacts of a release as values, pushes them in a safe order, and verifies them.
package artifact

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/publish"
)

// ErrRefused marks a release that must not be made, as opposed to one that could not be.
var ErrRefused = errors.New("rejected")

// Refuse returns an error that is ErrRefused.
func Refuse(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrRefused, fmt.Errorf(format, args...))
}

// Publisher makes one release.
type Publisher struct {
	Client *oci.Client
	// Progress is told of each step, in one line.
	Progress func(format string, args ...any)
	// DryRun leaves out every write. It also goes on, and says so, where the registry cannot be read.
	DryRun bool
	// Flat puts every repository directly under the prefix.
	Flat bool

	blind bool
}

// Release is all that one version consists of. Nothing of it has been pushed.
type Release struct {
	// Record is replaced by Push with the one that is attached already, if that names the same artifacts.
	Record publish.Record

	configuration *artifact
	// module and function are nil in the release of a bundle or of a crossplane.yaml.
	module, function *artifact
	install          installation
}

// ReusesModule reports whether the module was published before this release was built.
func (r *Release) ReusesModule() bool { return r.module != nil && r.module.content == nil }

type artifact struct {
	role   string
	ref    name.Reference
	digest v1.Hash
	// content is nil for an artifact that is published already.
	content oci.Content
	// referrers are attached to it.
	referrers []oci.Artifact
	// record is stored with it, once it is final.
	record *publish.Record
	// remedy is for when the tag holds something else.
	remedy string
}

const newVersion = "a published version never changes, so publish this as a new one"

func newArtifact(role string, ref name.Reference, content oci.Content) (*artifact, error) {
	digest, err := content.Digest()
	return &artifact{role: role, ref: ref, digest: digest, content: content, remedy: newVersion}, err
}

func (a *artifact) pinned() name.Digest { return a.ref.Context().Digest(a.digest.String()) }

func (a *artifact) recorded() publish.Artifact {
	return publish.Artifact{Ref: a.ref.Name(), Digest: a.digest.String()}
}

// Configuration is a Configuration package whose documents are ready.
type Configuration struct {
	Tag name.Tag
	// Meta is its crossplane.yaml, and Objects are its XRD and Composition.
	Meta    *xpkg.MetaDocument
	Objects []any
	// Metadata become the image's labels and annotations.
	Metadata map[string]string
	// Referrers are attached to it, beside the record.
	Referrers []oci.Artifact
	Source    publish.Source
}

// CrossplaneV2 is the range of the versions of Crossplane that know an XRD of apiextensions.crossplane.io/v2.
// The -0 admits pre-releases, and distributions such as v2.1.0-up.1.
const CrossplaneV2 = ">=v2.0.0-0"

// Release returns the release that consists of the Configuration alone.
func (c Configuration) Release() (*Release, error) {
	if _, err := xpkg.Repository(c.Tag.Context().Name()); err != nil {
		return nil, err
	}
	stream, err := xpkg.Marshal(append([]any{c.Meta}, c.Objects...)...)
	if err != nil {
		return nil, err
	}
	r, err := newRelease(c.Tag, c.Meta.Name, stream, c.Metadata, c.Source)
	if err != nil {
		return nil, err
	}
	r.configuration.referrers = c.Referrers
	return r, nil
}

// newRelease returns the release of a Configuration's documents.
func newRelease(tag name.Tag, objectName string, stream xpkg.Stream, metadata map[string]string, source publish.Source) (*Release, error) {
	image, err := stream.Image(metadata)
	if err != nil {
		return nil, err
	}
	configuration, err := newArtifact(xpkg.KindConfiguration, tag, image)
	if err != nil {
		return nil, err
	}
	return &Release{
		Record:        publish.Record{Version: recordVersion, Configuration: configuration.recorded(), Source: source},
		configuration: configuration,
		install:       installation{configurationName: objectName},
	}, nil
}

// ask runs a read of the registry, and reports whether it found something. Only a 404 means that there is nothing.
func (p *Publisher) ask(read func() error) (found bool, err error) {
	if p.blind {
		return false, nil
	}
	switch err := read(); {
	case errors.Is(err, oci.ErrAbsent):
		return false, nil
	case p.DryRun && oci.CannotTell(err) && !errors.Is(err, context.Canceled):
		p.blind = true
		p.Progress("notice: this dry run is not compared with what is published: %v", err)
		return false, nil
	default:
		return err == nil, err
	}
}

// digestOf asks what a reference points at now.
func (p *Publisher) digestOf(ctx context.Context, ref name.Reference) (digest v1.Hash, found bool, err error) {
	found, err = p.ask(func() (err error) {
		digest, err = p.Client.Digest(ctx, ref)
		return err
	})
	return digest, found, err
}

// tagsOf asks for a repository's tags. One that does not exist has none.
func (p *Publisher) tagsOf(ctx context.Context, repo name.Repository) (tags []string, err error) {
	_, err = p.ask(func() (err error) {
		tags, err = p.Client.Tags(ctx, repo)
		return err
	})
	return tags, err
}
