package oci

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/cuegate/cuegate/internal/data/source"
)

// CacheDir returns the cache folder, which CUE shares: explicit if given, else CUE_CACHE_DIR, else
// "cue" in the user's cache folder, else a private folder under the temporary one.
func CacheDir(explicit string) (string, error) {
	for _, dir := range []string{explicit, os.Getenv("CUE_CACHE_DIR")} {
		if dir != "" {
			return filepath.Abs(dir)
		}
	}
	if home, err := os.UserCacheDir(); err == nil && writable(filepath.Join(home, "cue")) {
		return filepath.Join(home, "cue"), nil
	}
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("cuegate-cache-%d", os.Getuid()))
	// Only its owner can change a folder's mode, so this also refuses one that another user planted.
	if !writable(dir) || os.Chmod(dir, 0o700) != nil {
		return "", fmt.Errorf("there is no writable cache folder (tried %s): set CUE_CACHE_DIR or --cache-dir", dir)
	}
	return dir, nil
}

func writable(dir string) bool {
	if os.MkdirAll(dir, 0o700) != nil {
		return false
	}
	probe, err := os.MkdirTemp(dir, ".probe")
	return err == nil && os.Remove(probe) == nil
}

func openCache(explicit string) (Store, error) {
	dir, err := CacheDir(explicit)
	return Store(filepath.Join(dir, "cuegate")), err
}

// Cache returns the client's cache.
func (c *Client) Cache() (Store, error) { return c.cache() }

// Store is a folder of content kept by digest, and of names that point at digests.
// Files appear atomically and are checked when read, so processes may share it with no lock.
type Store string

// Sum returns the digest of data.
func Sum(data []byte) v1.Hash {
	sum := sha256.Sum256(data)
	return v1.Hash{Algorithm: "sha256", Hex: hex.EncodeToString(sum[:])}
}

// BlobPath is where a store keeps content, with forward slashes.
func BlobPath(digest v1.Hash) string { return path.Join("blobs", digest.Hex) }

// NamePath is where a store keeps the digest for a name, with forward slashes.
func NamePath(name string) string { return path.Join("names", Sum([]byte(name)).Hex) }

// Path turns a path inside the store into a file name.
func (s Store) Path(inside string) string {
	return filepath.Join(string(s), filepath.FromSlash(inside))
}

// Read returns the content with this digest. Damaged content counts as missing.
func (s Store) Read(digest v1.Hash) ([]byte, bool) {
	data, err := os.ReadFile(s.Path(BlobPath(digest)))
	if err != nil || Sum(data) != digest {
		return nil, false
	}
	return data, true
}

// Write stores content under its digest.
func (s Store) Write(data []byte) error { return s.write(BlobPath(Sum(data)), data) }

// Lookup returns the digest last recorded for a name.
func (s Store) Lookup(name string) (v1.Hash, bool) {
	data, err := source.ReadBytes(s.Path(NamePath(name)))
	if err != nil {
		return v1.Hash{}, false
	}
	digest, err := v1.NewHash(string(data))
	return digest, err == nil
}

// Record points a name at a digest.
func (s Store) Record(name string, digest v1.Hash) error {
	if known, ok := s.Lookup(name); ok && known == digest {
		return nil
	}
	return s.write(NamePath(name), []byte(digest.String()))
}

func (s Store) write(inside string, data []byte) error {
	err := source.WriteFile(s.Path(inside), data)
	if err == nil {
		return nil
	}
	// Windows does not replace a file that is open, as it is when another process has just written the same.
	if there, readErr := os.ReadFile(s.Path(inside)); readErr == nil && bytes.Equal(there, data) {
		return nil
	}
	return fmt.Errorf("%w: %w", errCache, err)
}
