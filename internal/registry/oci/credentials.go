package oci

import (
	"fmt"
	"sync"
	"time"

	"cuelabs.dev/go/oci/ociregistry/ociauth"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
)

// credentialLifetime lets a long-running process pick up a rotated secret.
const credentialLifetime = time.Minute

// credentials gives go-containerregistry and CUE's client the same answer for a host.
// Left to themselves they read different files, and a publish could succeed halfway.
type credentials struct {
	client *Client
	// known holds a *knownEntry for each host.
	known sync.Map
}

// knownEntry has a lock of its own, so that a slow credential helper holds up only its host.
type knownEntry struct {
	mu    sync.Mutex
	entry ociauth.ConfigEntry
	at    time.Time
}

// EntryForRegistry implements ociauth.Config.
func (c *credentials) EntryForRegistry(host string) (ociauth.ConfigEntry, error) {
	stored, _ := c.known.LoadOrStore(host, &knownEntry{})
	known := stored.(*knownEntry)
	known.mu.Lock()
	defer known.mu.Unlock()
	if time.Since(known.at) < credentialLifetime {
		return known.entry, nil
	}
	entry, err := c.find(host)
	if err != nil {
		return entry, fmt.Errorf("%w for %s: %w", errCredentials, host, err)
	}
	known.entry = entry
	known.at = time.Now()
	return entry, nil
}

// Resolve implements authn.Keychain.
func (c *credentials) Resolve(target authn.Resource) (authn.Authenticator, error) {
	entry, err := c.EntryForRegistry(target.RegistryStr())
	if err != nil || entry == (ociauth.ConfigEntry{}) {
		return authn.Anonymous, err
	}
	return authn.FromConfig(authn.AuthConfig{
		Username: entry.Username, Password: entry.Password,
		IdentityToken: entry.RefreshToken, RegistryToken: entry.AccessToken,
	}), nil
}

func (c *credentials) find(host string) (ociauth.ConfigEntry, error) {
	registry, err := name.NewRegistry(host)
	if err != nil {
		return ociauth.ConfigEntry{}, err
	}
	for _, login := range c.client.options.Logins {
		if other, err := name.NewRegistry(login.Host); err != nil || login.Host == "" || other != registry {
			continue
		}
		if login.Fallback {
			if entry, err := c.stored(host, registry); err != nil || entry != (ociauth.ConfigEntry{}) {
				return entry, err
			}
		}
		return ociauth.ConfigEntry{Username: login.User, Password: login.Token}, nil
	}
	return c.stored(host, registry)
}

func (c *credentials) stored(host string, registry name.Registry) (ociauth.ConfigEntry, error) {
	if token, err := c.client.cueToken(host); err != nil || token != "" {
		return ociauth.ConfigEntry{AccessToken: token}, err
	}
	config, err := ociauth.Load(nil)
	if err != nil {
		return ociauth.ConfigEntry{}, err
	}
	if entry, err := config.EntryForRegistry(host); err != nil || entry != (ociauth.ConfigEntry{}) {
		return entry, err
	}
	// This covers what CUE's reader does not: REGISTRY_AUTH_FILE, and Docker Hub's key in a credential store.
	entry := keychainEntry(authn.DefaultKeychain, registry)
	if last := c.client.options.Keychain; last != nil && entry == (ociauth.ConfigEntry{}) {
		entry = keychainEntry(last, registry)
	}
	return entry, nil
}

// keychainEntry takes a store that is not installed for an empty one, as CUE does.
func keychainEntry(keychain authn.Keychain, registry name.Registry) ociauth.ConfigEntry {
	authenticator, err := keychain.Resolve(registry)
	if err != nil {
		return ociauth.ConfigEntry{}
	}
	config, err := authenticator.Authorization()
	if err != nil {
		return ociauth.ConfigEntry{}
	}
	return ociauth.ConfigEntry{
		Username: config.Username, Password: config.Password,
		RefreshToken: config.IdentityToken, AccessToken: config.RegistryToken,
	}
}
