package oci

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/moby/sys/atomicwriter"
	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/oauth2"
)

// cueLogins is the file that `cue login` writes. Other hosts' entries pass through as they are.
type cueLogins struct {
	Registries map[string]json.RawMessage `json:"registries"`
}

// cueToken returns the token that `cue login` stored for a host, if any. One that expires is refreshed, as cue does.
func (c *Client) cueToken(host string) (string, error) {
	path := cueLoginsPath()
	if path == "" {
		return "", nil
	}
	_, token, err := readCUELogin(path, host)
	if err != nil || !needsRefresh(token) || c.options.Offline {
		return token.AccessToken, err
	}

	// A refresh token may be good for one use, so cue's own lock is held from reading it to storing the next.
	// A folder that cannot be locked is read-only, such as a mounted Secret.
	unlock, lockErr := lockedfile.MutexAt(path + ".lock").Lock()
	if lockErr == nil {
		defer unlock()
	}
	logins, token, err := readCUELogin(path, host)
	if err != nil || !needsRefresh(token) {
		return token.AccessToken, err
	}
	fresh, err := c.refresh(host, token.RefreshToken)
	if err != nil {
		return "", fmt.Errorf("the login has expired, and was not renewed; run `cue login`: %w", err)
	}
	if lockErr != nil {
		return fresh.AccessToken, nil
	}
	return fresh.AccessToken, writeCUELogin(path, logins, host, fresh)
}

func cueLoginsPath() string {
	if dir := os.Getenv("CUE_CONFIG_DIR"); dir != "" {
		return filepath.Join(dir, "logins.json")
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "cue", "logins.json")
}

func readCUELogin(path, host string) (logins cueLogins, token oauth2.Token, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return logins, token, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &logins)
	}
	if err == nil && logins.Registries[host] != nil {
		err = json.Unmarshal(logins.Registries[host], &token)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return logins, token, err
}

func writeCUELogin(path string, logins cueLogins, host string, token *oauth2.Token) (err error) {
	if logins.Registries[host], err = json.Marshal(token); err != nil {
		return err
	}
	data, err := json.MarshalIndent(logins, "", "\t")
	if err != nil {
		return err
	}
	return atomicwriter.WriteFile(path, append(data, '\n'), 0o600)
}

// needsRefresh is true early enough for a token to outlast the time for which it is remembered.
func needsRefresh(token oauth2.Token) bool {
	return token.RefreshToken != "" && !token.Expiry.IsZero() && time.Until(token.Expiry) < 2*credentialLifetime
}

func (c *Client) refresh(host, refreshToken string) (*oauth2.Token, error) {
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Transport: c.transport})
	ask := func(scheme string) (*oauth2.Token, error) {
		config := oauth2.Config{Endpoint: oauth2.Endpoint{TokenURL: scheme + "://" + host + "/login/oauth/token"}}
		return config.TokenSource(ctx, &oauth2.Token{RefreshToken: refreshToken}).Token()
	}
	token, err := ask("https")
	if errors.Is(err, http.ErrSchemeMismatch) && c.allowsPlainHTTP(host) {
		token, err = ask("http")
	}
	// The reply's body may repeat the token.
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return nil, fmt.Errorf("the registry answered %s", refused.Response.Status)
	}
	return token, err
}
