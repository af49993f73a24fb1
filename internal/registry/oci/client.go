// Package oci is the one client for OCI registries: references, credentials, time-outs,
// retries, size limits, referrers and a cache on disk.
//
// Resolve, Manifest, Blob, Image and Artifact read through the cache. All else asks the registry.
package oci

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/cuegate/cuegate/internal/registry/credential"
)

// Options configure a Client. The zero value is usable.
type Options struct {
	// CacheDir is the cache folder; see CacheDir for the default.
	CacheDir string
	// Offline forbids every request, so that only the cache answers.
	Offline bool
	// Refresh makes Resolve ask the registry again about a tag that is cached.
	Refresh bool
	// Insecure allows plain HTTP to any host. Loopback hosts always allow it.
	Insecure bool
	// Logins take precedence over CUE's logins and Docker's configuration.
	Logins []credential.Login
	// Keychain is asked for a host that has no other login.
	Keychain authn.Keychain
	// Timeout is how long a request may go without progress. The default is 15 seconds.
	Timeout time.Duration
	// Attempts is how often a request is tried. The default is 3.
	Attempts int
}

// Client talks to registries. It is safe for concurrent use.
type Client struct {
	options     Options
	credentials *credentials
	transport   http.RoundTripper
	plainHosts  sync.Map
	// targets holds the repositories that were passed to WillWrite, by name.
	targets sync.Map
	pauses  pauses
	cache   func() (Store, error)
}

// New returns a client. It touches neither the disk nor the network.
func New(options Options) *Client {
	if options.Timeout == 0 {
		options.Timeout = 15 * time.Second
	}
	if options.Attempts == 0 {
		options.Attempts = 3
	}
	c := &Client{options: options}
	c.credentials = &credentials{client: c}
	c.transport = resumer{attempts: options.Attempts, next: guard{client: c, next: remote.DefaultTransport}}
	c.cache = sync.OnceValues(func() (Store, error) { return openCache(options.CacheDir) })
	return c
}

// Reference parses HOST/REPOSITORY:TAG or HOST/REPOSITORY@DIGEST. It assumes no host and no tag.
func (c *Client) Reference(text string) (name.Reference, error) {
	ref, err := name.ParseReference(text, c.nameOptions(text)...)
	if err != nil {
		return nil, fmt.Errorf("%q is not an OCI reference: write HOST/REPOSITORY:TAG or HOST/REPOSITORY@sha256:DIGEST, with the repository in lower case", text)
	}
	return ref, nil
}

// Repository parses HOST/REPOSITORY. It assumes no host.
func (c *Client) Repository(text string) (name.Repository, error) {
	repo, err := name.NewRepository(text, c.nameOptions(text)...)
	if err != nil {
		return name.Repository{}, fmt.Errorf("%q is not an OCI repository: write HOST/REPOSITORY, in lower case and with no tag", text)
	}
	return repo, nil
}

// AllowPlainHTTP lets references to a host that are parsed from now on use plain HTTP.
func (c *Client) AllowPlainHTTP(host string) { c.plainHosts.Store(host, true) }

func (c *Client) nameOptions(text string) []name.Option {
	if host, _, _ := strings.Cut(text, "/"); c.allowsPlainHTTP(host) {
		return []name.Option{name.StrictValidation, name.Insecure}
	}
	return []name.Option{name.StrictValidation}
}

// remote returns the options for a go-containerregistry call. Pass the call's error through Classify.
func (c *Client) remote(ctx context.Context) []remote.Option {
	return []remote.Option{
		remote.WithContext(ctx),
		remote.WithTransport(c.transport),
		remote.WithAuthFromKeychain(c.credentials),
		remote.WithUserAgent("cuegate"),
		remote.WithRetryBackoff(c.backoff()),
		remote.WithRetryPredicate(worthRetrying),
		remote.WithRetryStatusCodes(retryStatuses...),
	}
}

// Get asks the registry for a manifest. Its digest is computed from the bytes received.
func (c *Client) Get(ctx context.Context, ref name.Reference) (*remote.Descriptor, error) {
	descriptor, err := read(ctx, c, ref.Context(), func(options []remote.Option) (*remote.Descriptor, error) {
		return remote.Get(ref, options...)
	})
	return descriptor, Classify(ref.String(), err)
}

// Digest asks the registry what a reference points at now.
func (c *Client) Digest(ctx context.Context, ref name.Reference) (v1.Hash, error) {
	descriptor, err := c.Get(ctx, ref)
	if err != nil {
		return v1.Hash{}, err
	}
	return descriptor.Digest, nil
}

// Tags asks the registry for a repository's tags. All pages together count as one reply.
func (c *Client) Tags(ctx context.Context, repo name.Repository) ([]string, error) {
	tags, err := read(ctx, c, repo, func(options []remote.Option) ([]string, error) { return listTags(ctx, repo, options) })
	return tags, Classify(repo.String(), err)
}

func listTags(ctx context.Context, repo name.Repository, options []remote.Option) ([]string, error) {
	puller, err := remote.NewPuller(options...)
	if err != nil {
		return nil, err
	}
	pages, err := puller.Lister(ctx, repo)
	if err != nil {
		return nil, err
	}
	// With these costs, empty pages and empty tags come to an end too.
	const pageCost, tagCost = 8 << 10, 16
	var tags []string
	for size := 0; pages.HasNext(); size += pageCost {
		page, err := pages.Next(ctx)
		if err != nil {
			return nil, err
		}
		for _, tag := range page.Tags {
			size += len(tag) + tagCost
		}
		if size > maxReplySize {
			return nil, tooLarge(maxReplySize)
		}
		tags = append(tags, page.Tags...)
	}
	return tags, nil
}

// Content is an image, or an index of images.
type Content interface {
	RawManifest() ([]byte, error)
	Digest() (v1.Hash, error)
}

// Push writes an image or an index with all that it holds. It moves the tag if that exists.
func (c *Client) Push(ctx context.Context, ref name.Reference, content Content) error {
	return Classify(ref.String(), remote.Push(ref, content, c.remote(ctx)...))
}
