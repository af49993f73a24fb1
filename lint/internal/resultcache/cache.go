// Package resultcache keeps the results of checks on disk. It is bounded, drops what is damaged,
// and may be shared by processes. Any fault in it costs only time.
package resultcache

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cuegate/cuegate/internal/data/source"
)

// Cache is a folder of entries.
type Cache string

// maxSize bounds the bytes of all entries. Those that were used longest ago go first.
const maxSize = 128 << 20

// Key identifies an entry: it is the digest of all that the work was given.
type Key [sha256.Size]byte

func (c Cache) path(key Key) string { return filepath.Join(string(c), hex.EncodeToString(key[:])) }

// checksum also covers the key, so that an entry under another name counts as damaged.
func checksum(key Key, data []byte) []byte {
	sum := sha256.Sum256(slices.Concat(key[:], data))
	return sum[:]
}

// Get decodes an entry into value, and reports whether there was a sound one.
func (c Cache) Get(key Key, value any) bool {
	path := c.path(key)
	stored, err := source.Peek(path)
	if err != nil {
		return false
	}
	split := min(sha256.Size, len(stored))
	sum, data := stored[:split], stored[split:]
	if !bytes.Equal(sum, checksum(key, data)) || gob.NewDecoder(bytes.NewReader(data)).Decode(value) != nil {
		_ = os.Remove(path)
		return false
	}
	now := time.Now()
	_ = os.Chtimes(path, now, now)
	return true
}

// Put stores an entry.
func (c Cache) Put(key Key, value any) {
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(value) == nil && os.MkdirAll(string(c), 0o700) == nil {
		_ = source.WriteFile(c.path(key), slices.Concat(checksum(key, data.Bytes()), data.Bytes()))
	}
}

// Prune brings the cache back within its bound.
func (c Cache) Prune() { c.pruneTo(maxSize) }

func (c Cache) pruneTo(size int64) {
	entries, _ := os.ReadDir(string(c))
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		size -= file.Size()
		if size < 0 {
			_ = os.Remove(filepath.Join(string(c), file.Name()))
		}
	}
}
