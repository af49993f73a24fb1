// Package catalogue decides which bytes the function renders for a step's input. It holds pins
// against tags and follows the tags in the background, so that a warm call asks no registry.
package catalogue

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"cuelang.org/go/mod/module"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/singleflight"

	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/worker"
)

// Options configure a Catalogue.
type Options struct {
	// ServePinned renders the pinned bytes, with a warning, where a moved tag would fail the render.
	ServePinned bool
	// MaxCacheSize bounds the modules on disk, in bytes.
	MaxCacheSize int64
	// OnTrouble hears of a failure that no call reports, and OnMove of a tag that has moved.
	OnTrouble func(version module.Version, err error)
	OnMove    func(version module.Version, from, to v1.Hash)
}

// Catalogue knows the modules in use. It is safe for concurrent use.
type Catalogue struct {
	fetcher *modules.Fetcher
	options Options
	flights singleflight.Group

	mu       sync.Mutex
	tags     map[module.Version]*tag
	requires map[Pinned][]module.Version
}

// New returns an empty catalogue. Run Follow beside it.
func New(fetcher *modules.Fetcher, options Options) *Catalogue {
	return &Catalogue{fetcher: fetcher, options: options, tags: map[module.Version]*tag{}, requires: map[Pinned][]module.Version{}}
}

// Pinned is a module version with the digest chosen for it.
type Pinned struct {
	Version module.Version
	Digest  v1.Hash
}

// Selection is what to render for one input.
type Selection struct {
	Root         Pinned
	Dependencies []Pinned
	// Warnings are for the composite's owner.
	Warnings []string
}

// Key is equal for selections of equal content.
func (s Selection) Key() string {
	parts := []string{s.Root.Digest.Hex}
	for _, dependency := range s.Dependencies {
		parts = append(parts, dependency.Digest.Hex)
	}
	return strings.Join(parts, " ")
}

// Select chooses the digests of an input's module and its dependencies.
// With an error, Root is still set if the module is known to exist.
func (c *Catalogue) Select(ctx context.Context, input function.Input) (Selection, error) {
	var s Selection
	version, err := modules.ParseRef(input.Module)
	if err != nil {
		return s, err
	}
	if s.Root, err = c.pin(ctx, &s, version, input.ExpectedDigest); err != nil {
		return s, err
	}
	required, err := c.dependenciesOf(ctx, s.Root)
	if err != nil {
		return s, err
	}
	if err := checkListed(input.DependencyDigests, required); err != nil {
		return s, err
	}
	for _, version := range required {
		dependency, err := c.pin(ctx, &s, version, input.DependencyDigests[version.String()])
		if err != nil {
			return s, err
		}
		s.Dependencies = append(s.Dependencies, dependency)
	}
	return s, nil
}

// pin adds any warning to s.
func (c *Catalogue) pin(ctx context.Context, s *Selection, version module.Version, expected string) (Pinned, error) {
	var pin v1.Hash
	if expected != "" {
		var err error
		if pin, err = v1.NewHash(expected); err != nil {
			return Pinned{}, fmt.Errorf("invalid expected digest %q for module %q: write sha256: and 64 hexadecimal digits", expected, version)
		}
	}
	digest, warning, err := c.choose(ctx, version, pin)
	if digest == (v1.Hash{}) {
		return Pinned{}, err
	}
	if warning != "" {
		s.Warnings = append(s.Warnings, warning)
	}
	return Pinned{version, digest}, err
}

// checkListed refuses a partial list, which would look like a guarantee and not be one.
func checkListed(pins map[string]string, required []module.Version) error {
	if len(pins) == 0 {
		return nil
	}
	left := maps.Clone(pins)
	for _, version := range required {
		if pins[version.String()] == "" {
			return fmt.Errorf("dependencyDigests has no digest for %q, on which the module depends", version)
		}
		delete(left, version.String())
	}
	if len(left) > 0 {
		return fmt.Errorf("dependencyDigests lists %q, on which the module does not depend", slices.Sorted(maps.Keys(left))[0])
	}
	return nil
}

func (c *Catalogue) dependenciesOf(ctx context.Context, root Pinned) ([]module.Version, error) {
	c.mu.Lock()
	required, ok := c.requires[root]
	c.mu.Unlock()
	if ok {
		return required, nil
	}
	fetched, err := c.fetch(ctx, root)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requires[root] = fetched.File.DepVersions()
	return c.requires[root], nil
}

// Source returns the folders of a selection, checked just now, and fetched again if they are missing or damaged.
func (c *Catalogue) Source(ctx context.Context, s Selection) (*worker.Source, error) {
	return shared(ctx, &c.flights, "source "+s.Key(), func(ctx context.Context) (*worker.Source, error) {
		root, err := c.fetch(ctx, s.Root)
		if err != nil {
			return nil, err
		}
		source := &worker.Source{Dir: root.Dir, Dependencies: map[string]string{}}
		needed, usesCache := []v1.Hash{root.Digest}, !root.Embedded
		for _, pinned := range s.Dependencies {
			dependency, err := c.fetch(ctx, pinned)
			if err != nil {
				return nil, err
			}
			source.Dependencies[pinned.Version.String()] = dependency.Dir
			needed = append(needed, pinned.Digest)
			usesCache = usesCache || !dependency.Embedded
		}
		if usesCache {
			if err := c.fetcher.Prune(c.options.MaxCacheSize, needed); err != nil {
				c.options.OnTrouble(s.Root.Version, fmt.Errorf("cannot prune the cache: %w", err))
			}
		}
		return source, nil
	})
}

func (c *Catalogue) fetch(ctx context.Context, pinned Pinned) (*modules.Module, error) {
	return shared(ctx, &c.flights, fmt.Sprint("module ", pinned), func(ctx context.Context) (*modules.Module, error) {
		return c.fetcher.Module(ctx, pinned.Version, pinned.Digest)
	})
}

// shared does work once for all who ask at the same time. The work goes on when a caller gives
// up, since others may be waiting; the registry client's time-outs end it.
func shared[T any](ctx context.Context, flights *singleflight.Group, key string, work func(context.Context) (T, error)) (T, error) {
	select {
	case result := <-flights.DoChan(key, func() (any, error) { return work(context.WithoutCancel(ctx)) }):
		return result.Val.(T), result.Err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}
