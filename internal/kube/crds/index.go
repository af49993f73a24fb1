package crds

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

// entry is what the index keeps of one file. Parsing CRDs is slow, so it holds only the
// values of keys called group and kind, which tell the files that are worth parsing.
type entry struct {
	Path     string   `json:"path"`
	Size     int64    `json:"size"`
	Modified int64    `json:"modified"`
	Groups   []string `json:"groups"`
	Kinds    []string `json:"kinds"`
}

// minCached is the number of bytes below which reading the files is as quick as a cache.
const minCached = 2 << 20

// index lists the YAML and JSON files at or below root, reading those that changed since
// it was last cached.
func (l *Library) index(root string) ([]entry, error) {
	entries, total, err := list(root)
	if err != nil {
		return nil, err
	}
	cacheFile, known := "", map[string]entry{}
	if total >= minCached {
		if store, err := l.client.Cache(); err == nil {
			cacheFile = store.Path("crd-index/" + oci.Sum([]byte(root)).Hex + ".json")
			data, _ := os.ReadFile(cacheFile)
			_ = json.Unmarshal(data, &known) // a damaged index is made again
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	changed := false
	for i, e := range entries {
		if old, ok := known[e.Path]; ok && old.Size == e.Size && old.Modified == e.Modified {
			entries[i] = old
			continue
		}
		changed = true
		group.Go(func() error {
			data, err := source.ReadText(e.Path)
			entries[i].Groups, entries[i].Kinds = yamlfile.WordsAfter(data, "group"), yamlfile.WordsAfter(data, "kind")
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if changed && cacheFile != "" {
		clear(known)
		for _, e := range entries {
			known[e.Path] = e
		}
		if data, err := json.Marshal(known); err == nil {
			_ = source.WriteFile(cacheFile, data) // a read-only cache only costs time
		}
	}
	return entries, nil
}

func list(root string) (entries []entry, total int64, err error) {
	err = source.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || path != root && !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))) {
			return err
		}
		info, err := source.StatStamp(path)
		if err == nil && info.Mode().IsRegular() {
			total += info.Size()
			entries = append(entries, entry{Path: path, Size: info.Size(), Modified: info.ModTime().UnixNano()})
		}
		return err
	})
	return entries, total, err
}

func mayHold(values []string, value string) bool {
	return slices.Contains(values, value) || slices.Contains(values, yamlfile.Alias)
}
