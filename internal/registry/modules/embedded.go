package modules

import (
	"errors"
	"fmt"
	"path"

	"cuelang.org/go/mod/module"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/cuegate/cuegate/internal/registry/oci"
)

// EmbeddedDir is the name of the folder, beside the function's binary, in which it looks for embedded modules.
const EmbeddedDir = "cuegate-modules"

// Embed returns the files, by slash-separated path, of a store that holds the modules: pass a root module and
// its dependencies. Only Version, Manifest and Zip are read, so the root need not have been pushed.
//
// The store has the cache's layout and holds each module unpacked as well, so it is served without writing anything.
func Embed(modules ...*Module) (map[string][]byte, error) {
	store := map[string][]byte{}
	for _, m := range modules {
		layer, err := zipLayer(m.Manifest)
		if err != nil {
			return nil, fmt.Errorf("module %s: %w", m.Version, err)
		}
		if layer.Digest != oci.Sum(m.Zip) {
			return nil, fmt.Errorf("module %s: the manifest does not describe the archive", m.Version)
		}
		files, err := openArchive(m.Version, m.Zip)
		if err != nil {
			return nil, fmt.Errorf("module %s: %w", m.Version, err)
		}
		digest := oci.Sum(m.Manifest)
		store[oci.NamePath(m.Version.String())] = []byte(digest.String())
		store[oci.BlobPath(digest)] = m.Manifest
		store[oci.BlobPath(layer.Digest)] = m.Zip
		for name := range files {
			if store[path.Join(folderPath(digest), name)], err = files.read(name); err != nil {
				return nil, fmt.Errorf("module %s: %s: %w", m.Version, name, err)
			}
		}
	}
	return store, nil
}

func (f *Fetcher) embeddedDigest(version module.Version) (v1.Hash, bool) {
	if f.embedded == "" {
		return v1.Hash{}, false
	}
	return f.embedded.Lookup(version.String())
}

func (f *Fetcher) embeddedModule(version module.Version, digest v1.Hash) (*Module, error) {
	damaged := errors.New("the copy embedded in the image does not match its digest")
	m := &Module{Version: version, Digest: digest, Dir: f.embedded.Path(folderPath(digest)), Embedded: true}
	var ok bool
	m.Manifest, ok = f.embedded.Read(digest)
	if !ok {
		return nil, damaged
	}
	layer, err := zipLayer(m.Manifest)
	if err != nil {
		return nil, err
	}
	m.Zip, ok = f.embedded.Read(layer.Digest)
	if !ok {
		return nil, damaged
	}
	files, err := m.open()
	if err != nil {
		return nil, err
	}
	if !files.equal(m.Dir) {
		return nil, damaged
	}
	return m, nil
}
