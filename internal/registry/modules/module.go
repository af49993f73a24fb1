package modules

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"time"

	"cuelang.org/go/mod/modfile"
	"cuelang.org/go/mod/module"
	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// MediaType is the config media type that marks a manifest as a CUE module.
const MediaType = "application/vnd.cue.module.v1+json"

// Module is a published module.
type Module struct {
	Version module.Version
	// Digest is the digest of Manifest.
	Digest v1.Hash
	// Manifest is the OCI manifest, and Zip its first layer.
	Manifest, Zip []byte
	// Dir holds exactly the files of Zip, as checked when the module was fetched. Do not write to it.
	Dir string
	// File is cue.mod/module.cue.
	File *modfile.File
	// Embedded is set if the module came from Options.Embedded.
	Embedded bool
}

// Module returns the module with this digest, from the embedded store, else the cache, else the registry.
// Whichever it is, the manifest, the archive and every file of the folder are checked on each call.
func (f *Fetcher) Module(ctx context.Context, version module.Version, digest v1.Hash) (*Module, error) {
	fetched, err := f.module(ctx, version, digest)
	if err != nil {
		return nil, fmt.Errorf("module %s: %w", version, err)
	}
	return fetched, nil
}

func (f *Fetcher) module(ctx context.Context, version module.Version, digest v1.Hash) (*Module, error) {
	if embedded, _ := f.embeddedDigest(version); embedded == digest {
		return f.embeddedModule(version, digest)
	}
	tag, err := f.Locate(version)
	if err != nil {
		return nil, err
	}
	m := &Module{Version: version, Digest: digest}
	if m.Manifest, err = f.client.Manifest(ctx, tag.Context().Digest(digest.String())); err != nil {
		return nil, err
	}
	layer, err := zipLayer(m.Manifest)
	if err != nil {
		return nil, err
	}
	if m.Zip, err = f.client.Blob(ctx, tag.Context(), layer); err != nil {
		return nil, err
	}
	return m, f.unpack(m)
}

// unpack sets Dir and File, writing the folder into the cache unless it is there and intact.
func (f *Fetcher) unpack(m *Module) error {
	files, err := m.open()
	if err != nil {
		return err
	}
	cache, err := f.client.Cache()
	if err != nil {
		return err
	}
	m.Dir = cache.Path(folderPath(m.Digest))
	if !files.equal(m.Dir) {
		if err := files.replace(m.Dir); err != nil {
			return fmt.Errorf("cannot write to the cache: %w", err)
		}
	}
	now := time.Now()
	_ = os.Chtimes(m.Dir, now, now) // only Prune reads this, and a cache may be read-only
	return nil
}

// open checks the archive and sets File.
func (m *Module) open() (archive, error) {
	files, err := openArchive(m.Version, m.Zip)
	if err != nil {
		return nil, err
	}
	data, err := files.read(moduleFile)
	if err != nil {
		return nil, err
	}
	if m.File, err = modfile.Parse(data, moduleFile); err != nil {
		return nil, err
	}
	if m.File.QualifiedModule() != m.Version.Path() {
		return nil, fmt.Errorf("%s is the digest of another module, %s", m.Digest, m.File.QualifiedModule())
	}
	return files, nil
}

func folderPath(digest v1.Hash) string { return path.Join("modules", digest.Hex) }

func zipLayer(rawManifest []byte) (v1.Descriptor, error) {
	manifest, err := v1.ParseManifest(bytes.NewReader(rawManifest))
	if err != nil || manifest.Config.MediaType != MediaType || len(manifest.Layers) != 2 {
		return v1.Descriptor{}, errors.New("the registry holds something there that is not a CUE module")
	}
	if manifest.Layers[0].Size > maxSize {
		return v1.Descriptor{}, errTooLarge
	}
	return manifest.Layers[0], nil
}
