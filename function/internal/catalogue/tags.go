package catalogue

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cuelang.org/go/mod/module"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/cuegate/cuegate/internal/registry/oci"
)

const (
	// patience is how long a call waits for the registry when it could do without.
	patience = 2 * time.Second
	// forgetAfter is how long a version that no call names is still followed.
	forgetAfter = time.Hour
)

// ErrMismatch means that a version's tag does not point at the digest that the input pins.
var ErrMismatch = errors.New("manifest digest mismatch")

// tag is what is known of one module version. The catalogue's lock guards it.
type tag struct {
	digest  v1.Hash
	lastUse time.Time
	// trouble is why the last lookup failed, if it did.
	trouble error
	// disputed holds the pins that differed from digest even after a fresh lookup.
	disputed map[v1.Hash]bool
}

// choose returns the digest to render for a version, and a warning if the choice deserves one. The pin may be zero.
func (c *Catalogue) choose(ctx context.Context, version module.Version, pin v1.Hash) (digest v1.Hash, warning string, err error) {
	pinned := pin != v1.Hash{}
	known, disputed, trouble := c.use(version, pin)
	// A new pin may well mean that the tag has just moved, so it is worth one lookup.
	if known == (v1.Hash{}) || (pinned && pin != known && !disputed) {
		known, trouble = c.lookUpFor(ctx, version, pin, known)
		if known == (v1.Hash{}) {
			return known, "", trouble
		}
	}
	switch {
	case pinned && pin != known && c.options.ServePinned:
		return pin, fmt.Sprintf("the tag of module %q has moved to %s; rendering the pinned %s", version, known, pin), nil
	case pinned && pin != known:
		return known, "", fmt.Errorf("module %q %w: expected %s, got %s; its tag has moved, or the Composition is for another release", version, ErrMismatch, pin, known)
	case trouble != nil:
		return known, fmt.Sprintf("cannot check the tag of module %q (%v); rendering the verified copy of %s", version, kindOf(trouble), known), nil
	}
	return known, "", nil
}

// kindOf leaves out the details, which change with every attempt and would each make a new event.
func kindOf(err error) error {
	for _, kind := range []error{oci.ErrAbsent, oci.ErrDenied} {
		if errors.Is(err, kind) {
			return kind
		}
	}
	return oci.ErrUnreachable
}

func (c *Catalogue) use(version module.Version, pin v1.Hash) (known v1.Hash, disputed bool, trouble error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.tags[version]
	if t == nil {
		return v1.Hash{}, false, nil
	}
	t.lastUse = time.Now()
	return t.digest, t.disputed[pin], t.trouble
}

// lookUpFor asks the registry on behalf of a call. If that fails, it returns what was known before, which may be zero.
func (c *Catalogue) lookUpFor(ctx context.Context, version module.Version, pin, known v1.Hash) (v1.Hash, error) {
	if known == (v1.Hash{}) {
		known, _ = c.fetcher.LastKnown(version)
	}
	wait := ctx
	if known != (v1.Hash{}) {
		var cancel context.CancelFunc
		wait, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	digest, trouble := c.lookUp(wait, version)
	if ctx.Err() != nil {
		return v1.Hash{}, ctx.Err()
	}
	if trouble != nil && known == (v1.Hash{}) {
		return known, trouble
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tags[version] == nil {
		c.tags[version] = &tag{digest: known, lastUse: time.Now(), trouble: trouble, disputed: map[v1.Hash]bool{}}
	}
	t := c.tags[version]
	if trouble != nil {
		digest = t.digest
	}
	if pin != digest {
		t.disputed[pin] = true
	}
	return digest, trouble
}

// lookUp asks the registry and records the answer, even if the caller has stopped waiting for it.
func (c *Catalogue) lookUp(ctx context.Context, version module.Version) (v1.Hash, error) {
	return shared(ctx, &c.flights, "tag "+version.String(), func(ctx context.Context) (v1.Hash, error) {
		digest, err := c.fetcher.Resolve(ctx, version)

		c.mu.Lock()
		defer c.mu.Unlock()
		t := c.tags[version]
		switch {
		case err != nil && t != nil:
			t.trouble = err
			c.options.OnTrouble(version, err)
		case err != nil:
		case t == nil:
			c.tags[version] = &tag{digest: digest, lastUse: time.Now(), disputed: map[v1.Hash]bool{}}
		case t.digest != digest:
			c.options.OnMove(version, t.digest, digest)
			*t = tag{digest: digest, lastUse: t.lastUse, disputed: map[v1.Hash]bool{}}
		default:
			t.trouble = nil
		}
		return digest, err
	})
}

// Follow looks every tag in use up again at each interval, until ctx ends.
func (c *Catalogue) Follow(ctx context.Context, interval time.Duration) {
	ticks := time.Tick(interval)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		// Each lookup has its own goroutine, so that one registry that hangs delays no other.
		for _, version := range c.forgetUnused() {
			go func() { _, _ = c.lookUp(ctx, version) }() // lookUp records the outcome
		}
	}
}

// forgetUnused returns the versions that are left.
func (c *Catalogue) forgetUnused() []module.Version {
	c.mu.Lock()
	defer c.mu.Unlock()
	var inUse []module.Version
	for version, t := range c.tags {
		if time.Since(t.lastUse) < forgetAfter {
			inUse = append(inUse, version)
		} else {
			delete(c.tags, version)
		}
	}
	for root := range c.requires {
		if c.tags[root.Version] == nil {
			delete(c.requires, root)
		}
	}
	return inUse
}
