package modules

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/cuegate/cuegate/internal/registry/oci"
)

type cachedModule struct {
	digest  v1.Hash
	blobs   []v1.Hash
	size    int64
	lastUse time.Time
}

// Prune removes the modules that were fetched or checked longest ago, until the cache
// holds at most limit bytes of them or only the spared ones are left.
func (f *Fetcher) Prune(limit int64, spared []v1.Hash) error {
	cache, err := f.client.Cache()
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(cache.Path("modules"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var modules []cachedModule
	var total int64
	for _, entry := range entries {
		digest, err := v1.NewHash("sha256:" + entry.Name())
		info, statErr := entry.Info()
		if err == nil && statErr == nil {
			m := measure(cache, digest)
			m.lastUse = info.ModTime()
			modules = append(modules, m)
			total = total + m.size
		}
	}
	slices.SortFunc(modules, func(a, b cachedModule) int { return a.lastUse.Compare(b.lastUse) })
	for _, m := range modules {
		if total > limit && !slices.Contains(spared, m.digest) {
			if err := m.remove(cache); err != nil {
				return err
			}
			total -= m.size
		}
	}
	return nil
}

func measure(cache oci.Store, digest v1.Hash) cachedModule {
	m := cachedModule{digest: digest, blobs: []v1.Hash{digest}}
	manifest, _ := cache.Read(digest)
	if layer, err := zipLayer(manifest); err == nil {
		m.blobs, m.size = append(m.blobs, layer.Digest), int64(len(manifest))+layer.Size
	}
	_ = filepath.Walk(cache.Path(folderPath(digest)), func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			m.size += info.Size()
		}
		return nil // another process may be pruning too
	})
	return m
}

// remove moves the folder away first, so that no reader takes a part of it for the whole.
func (m cachedModule) remove(cache oci.Store) error {
	scratch, err := os.MkdirTemp(cache.Path("modules"), ".partial")
	if err != nil {
		return err
	}
	err = os.Rename(cache.Path(folderPath(m.digest)), filepath.Join(scratch, "old"))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for _, blob := range m.blobs {
		err = errors.Join(err, os.RemoveAll(cache.Path(oci.BlobPath(blob))))
	}
	return errors.Join(err, os.RemoveAll(scratch))
}
