package modules

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"cuelabs.dev/go/oci/ociregistry"
	"cuelang.org/go/mod/modcache"
	"cuelang.org/go/mod/modconfig"
	"cuelang.org/go/mod/modfile"
	"cuelang.org/go/mod/modregistry"
	"cuelang.org/go/mod/module"

	"github.com/cuegate/cuegate/internal/registry/oci"
)

// Registry returns the source of a local module's dependencies: CUE's own cache, then the registry that
// CUE_REGISTRY names. It reads no setting and no folder until a dependency is asked for.
func Registry(options Options) modconfig.Registry {
	f := New(options)
	return &dependencies{fetcher: f, cache: sync.OnceValues(func() (*modcache.Cache, error) {
		store, err := f.client.Cache()
		if err != nil {
			return nil, err
		}
		resolver := &hosts{fetcher: f, clients: map[string]ociregistry.Interface{}}
		return modcache.New(modregistry.NewClientWithResolver(resolver), filepath.Dir(string(store)))
	})}
}

type dependencies struct {
	fetcher *Fetcher
	cache   func() (*modcache.Cache, error)
	// repairs holds a *sync.Once for each version.
	repairs sync.Map
}

// cacheFor returns CUE's cache, without any damaged copy of a version.
func (d *dependencies) cacheFor(version module.Version) (*modcache.Cache, error) {
	store, err := d.fetcher.client.Cache()
	if err != nil {
		return nil, err
	}
	once, _ := d.repairs.LoadOrStore(version, new(sync.Once))
	once.(*sync.Once).Do(func() { dropDamaged(filepath.Dir(string(store)), version) })
	return d.cache()
}

func (d *dependencies) ModFile(ctx context.Context, version module.Version) (*modfile.File, error) {
	cache, err := d.cacheFor(version)
	if err != nil {
		return nil, err
	}
	file, err := cache.ModFile(ctx, version)
	return file, d.explain(version, err)
}

func (d *dependencies) Fetch(ctx context.Context, version module.Version) (module.SourceLoc, error) {
	cache, err := d.cacheFor(version)
	if err != nil {
		return module.SourceLoc{}, err
	}
	location, err := cache.Fetch(ctx, version)
	return location, d.explain(version, err)
}

func (d *dependencies) ModuleVersions(ctx context.Context, path string) ([]string, error) {
	cache, err := d.cache()
	if err != nil {
		return nil, err
	}
	versions, err := cache.ModuleVersions(ctx, path)
	return versions, oci.Classify("module "+path, err)
}

// explain gives an error of CUE's client its kind.
func (d *dependencies) explain(version module.Version, err error) error {
	if err == nil {
		return nil
	}
	tag, locateErr := d.fetcher.Locate(version)
	if locateErr != nil {
		return locateErr
	}
	subject := fmt.Sprintf("module %s: %s", version, tag.Name())
	if errors.Is(err, modregistry.ErrNotFound) {
		return fmt.Errorf("%s: %w", subject, oci.ErrAbsent)
	}
	return oci.Classify(subject, err)
}

// hosts routes CUE's client as CUE_REGISTRY says, over our transport.
type hosts struct {
	fetcher *Fetcher

	mu      sync.Mutex
	clients map[string]ociregistry.Interface
}

func (h *hosts) ResolveToRegistry(path, version string) (modregistry.RegistryLocation, error) {
	resolver, err := h.fetcher.resolver()
	if err != nil {
		return modregistry.RegistryLocation{}, err
	}
	location, ok := resolver.ResolveToLocation(path, version)
	if !ok {
		return modregistry.RegistryLocation{}, modregistry.ErrRegistryNotFound
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	client, ok := h.clients[location.Host]
	if !ok {
		if client, err = h.fetcher.client.CUE(location.Host, location.Insecure); err != nil {
			return modregistry.RegistryLocation{}, err
		}
		h.clients[location.Host] = client
	}
	return modregistry.RegistryLocation{Registry: client, Repository: location.Repository, Tag: location.Tag}, nil
}
