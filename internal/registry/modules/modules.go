// Package modules gets CUE modules from registries.
//
// Registry serves a local module's dependencies from CUE's own cache, which is keyed by version.
// A Fetcher gets modules by digest, for whatever must be exactly the bytes that were published.
//
// Errors carry the kinds of package oci: ErrAbsent is "no such module", and ErrUnreachable, ErrDenied
// and ErrOffline mean that we could not find out.
package modules

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"cuelang.org/go/mod/modconfig"
	"cuelang.org/go/mod/module"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/cuegate/cuegate/internal/registry/oci"
)

// Options say where modules come from and where they are kept. The zero value follows CUE's environment.
type Options struct {
	// CacheDir is the cache folder; see oci.CacheDir for the default.
	CacheDir string
	// Offline forbids every request.
	Offline bool
	// CUERegistry takes the place of the variable CUE_REGISTRY.
	CUERegistry string
	// Client, if set, is used instead of one made from CacheDir and Offline.
	Client *oci.Client
	// Embedded is a folder written from Embed. Its modules are used before any registry's.
	Embedded string
}

// ErrNoRegistry means that CUE_REGISTRY gives "none" for a module.
var ErrNoRegistry = errors.New("CUE_REGISTRY names no registry for it")

// Fetcher gets modules by digest. It is safe for concurrent use.
type Fetcher struct {
	client   *oci.Client
	embedded oci.Store
	resolver func() (*modconfig.Resolver, error)
}

// New returns a Fetcher. It touches neither the disk nor the network.
func New(options Options) *Fetcher {
	f := &Fetcher{client: options.Client, embedded: oci.Store(options.Embedded)}
	if f.client == nil {
		f.client = oci.New(oci.Options{CacheDir: options.CacheDir, Offline: options.Offline})
	}
	f.resolver = sync.OnceValues(func() (*modconfig.Resolver, error) {
		resolver, err := modconfig.NewResolver(&modconfig.Config{CUERegistry: options.CUERegistry})
		if err != nil {
			return nil, fmt.Errorf("CUE_REGISTRY: %w", err)
		}
		return resolver, nil
	})
	return f
}

// ParseRef parses path@version. A major version alone names no content, and is refused.
func ParseRef(ref string) (module.Version, error) {
	version, err := module.ParseVersion(ref)
	if err != nil {
		return module.Version{}, fmt.Errorf("module reference %q needs a path and a full version, such as example.com/app@v0.1.0: %w", ref, err)
	}
	return version, nil
}

// Locate returns the repository and tag at which CUE_REGISTRY puts a module version.
func (f *Fetcher) Locate(version module.Version) (name.Tag, error) {
	resolver, err := f.resolver()
	if err != nil {
		return name.Tag{}, err
	}
	location, ok := resolver.ResolveToLocation(version.BasePath(), version.Version())
	if !ok {
		return name.Tag{}, fmt.Errorf("module %s: %w", version, ErrNoRegistry)
	}
	var options []name.Option
	if location.Insecure {
		f.client.AllowPlainHTTP(location.Host)
		options = append(options, name.Insecure)
	}
	// Built from its parts, since a host with no dot, such as a Service's name, would be parsed as a path.
	registry, err := name.NewRegistry(location.Host, options...)
	if err != nil {
		return name.Tag{}, fmt.Errorf("CUE_REGISTRY: %w", err)
	}
	return registry.Repo(location.Repository).Tag(location.Tag), nil
}

// Resolve asks the registry for the digest that a version has now. An embedded version needs no request.
func (f *Fetcher) Resolve(ctx context.Context, version module.Version) (v1.Hash, error) {
	if digest, ok := f.embeddedDigest(version); ok {
		return digest, nil
	}
	tag, err := f.Locate(version)
	if err != nil {
		return v1.Hash{}, err
	}
	digest, err := f.client.Reresolve(ctx, tag)
	if err != nil {
		return v1.Hash{}, fmt.Errorf("module %s: %w", version, err)
	}
	return digest, nil
}

// LastKnown returns what Resolve last found, in this process or another.
func (f *Fetcher) LastKnown(version module.Version) (v1.Hash, bool) {
	if digest, ok := f.embeddedDigest(version); ok {
		return digest, true
	}
	tag, err := f.Locate(version)
	if err != nil {
		return v1.Hash{}, false
	}
	cache, err := f.client.Cache()
	if err != nil {
		return v1.Hash{}, false
	}
	return cache.Lookup(tag.Name())
}

// Root fetches the module that path@version names now. While the registry
// cannot be asked, it is the one that was fetched last.
func (f *Fetcher) Root(ctx context.Context, ref string) (*Module, error) {
	version, err := ParseRef(ref)
	if err != nil {
		return nil, err
	}
	digest, err := f.Resolve(ctx, version)
	if errors.Is(err, oci.ErrUnreachable) || errors.Is(err, oci.ErrOffline) {
		if known, ok := f.LastKnown(version); ok {
			digest, err = known, nil
		}
	}
	if err != nil {
		return nil, err
	}
	return f.Module(ctx, version, digest)
}

// Modules fetches what each of the versions names now, such as a module file's DepVersions.
func (f *Fetcher) Modules(ctx context.Context, versions []module.Version) ([]*Module, error) {
	var modules []*Module
	for _, version := range versions {
		digest, err := f.Resolve(ctx, version)
		if err != nil {
			return nil, err
		}
		fetched, err := f.Module(ctx, version, digest)
		if err != nil {
			return nil, err
		}
		modules = append(modules, fetched)
	}
	return modules, nil
}
