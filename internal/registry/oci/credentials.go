package oci

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"cuelabs.dev/go/oci/ociregistry"
	"cuelabs.dev/go/oci/ociregistry/ociauth"
	"cuelabs.dev/go/oci/ociregistry/ociclient"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/cuegate/cuegate/internal/registry/credential"
)

// credentialLifetime lets a long-running process pick up a rotated secret.
const credentialLifetime = time.Minute

// credentials gives go-containerregistry and CUE's client the same answer for a host.
// Left to themselves they read different files, and a publish could succeed halfway.
type credentials struct {
	logins []credential.Login

	mu    sync.Mutex
	known map[string]knownEntry
}

type knownEntry struct {
	entry ociauth.ConfigEntry
	at    time.Time
}

func newCredentials(logins []credential.Login) *credentials {
	return &credentials{logins: logins, known: map[string]knownEntry{}}
}

// EntryForRegistry implements ociauth.Config.
func (c *credentials) EntryForRegistry(host string) (ociauth.ConfigEntry, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if known, ok := c.known[host]; ok && time.Since(known.at) < credentialLifetime {
		return known.entry, nil
	}
	entry, err := c.find(host)
	if err != nil {
		return entry, fmt.Errorf("%w for %s: %w", errCredentials, host, err)
	}
	c.known[host] = knownEntry{entry, time.Now()}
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
	for _, login := range c.logins {
		if other, err := name.NewRegistry(login.Host); err != nil || login.Host == "" || other != registry {
			continue
		}
		if login.Fallback {
			if entry, err := stored(host, registry); err != nil || entry != (ociauth.ConfigEntry{}) {
				return entry, err
			}
		}
		return ociauth.ConfigEntry{Username: login.User, Password: login.Token}, nil
	}
	return stored(host, registry)
}

func stored(host string, registry name.Registry) (ociauth.ConfigEntry, error) {
	if token, err := cueLogin(host); err != nil || token != "" {
		return ociauth.ConfigEntry{AccessToken: token}, err
	}
	config, err := ociauth.Load(nil)
	if err != nil {
		return ociauth.ConfigEntry{}, err
	}
	if entry, err := config.EntryForRegistry(host); err != nil || entry != (ociauth.ConfigEntry{}) {
		return entry, err
	}
	return keychainEntry(registry), nil
}

// keychainEntry covers what CUE's reader does not: REGISTRY_AUTH_FILE, and Docker Hub's key in a
// credential store. Like CUE, it takes a store that is not installed for an empty one.
func keychainEntry(registry name.Registry) ociauth.ConfigEntry {
	authenticator, err := authn.DefaultKeychain.Resolve(registry)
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

// cueLogin returns the token that `cue login` stored for a host, if any.
func cueLogin(host string) (string, error) {
	dir := os.Getenv("CUE_CONFIG_DIR")
	if dir == "" {
		if home, err := os.UserConfigDir(); err == nil {
			dir = filepath.Join(home, "cue")
		} else {
			return "", nil
		}
	}
	path := filepath.Join(dir, "logins.json")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	var logins struct {
		Registries map[string]struct {
			AccessToken string `json:"access_token"`
		} `json:"registries"`
	}
	if err := json.Unmarshal(data, &logins); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return logins.Registries[host].AccessToken, nil
}

// CUE returns a registry for CUE's module client, with this client's credentials, time-outs and retries.
func (c *Client) CUE(host string, plainHTTP bool) (ociregistry.Interface, error) {
	if plainHTTP {
		c.AllowPlainHTTP(host)
	}
	retrying := transport.NewRetry(transport.NewUserAgent(c.transport, "cuegate"),
		transport.WithRetryBackoff(c.backoff()),
		transport.WithRetryPredicate(worthRetrying),
		transport.WithRetryStatusCodes(retryStatuses...))
	authenticated := ociauth.NewStdTransport(ociauth.StdTransportParams{Config: c.credentials, Transport: retrying})
	return ociclient.New(host, &ociclient.Options{Insecure: plainHTTP, Transport: denials{authenticated}})
}

// denials turns a refusal into an error before CUE's client can mistake it for "not found".
type denials struct{ next http.RoundTripper }

func (d denials) RoundTrip(req *http.Request) (*http.Response, error) {
	response, err := d.next.RoundTrip(req)
	if err != nil || (response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden) {
		return response, err
	}
	defer response.Body.Close()
	return nil, transport.CheckError(response)
}
