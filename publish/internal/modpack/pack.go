// Package modpack packs a folder as a CUE module, in the form that `cue mod publish` gives it. It leaves out
// or refuses what must not be published. A fault in the folder is a *source.Error.
package modpack

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"cuelang.org/go/mod/modconfig"
	"cuelang.org/go/mod/modfile"
	"cuelang.org/go/mod/module"
	"cuelang.org/go/mod/modzip"
	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"golang.org/x/mod/semver"

	"github.com/cuegate/cuegate/internal/cue/language"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

const (
	moduleFile     = "cue.mod/module.cue"
	zipType        = "application/zip"
	moduleFileType = "application/vnd.cue.modulefile.v1"
	emptyConfig    = "{}"
)

// Folder is an API on disk, and the version to give it.
type Folder struct {
	Dir     string
	Version module.Version
	// root is that of the CUE module, which may lie above Dir, and file is its module file.
	root string
	file *modfile.File
	// cutout is set by Pack, if the API lies below the root.
	cutout *cutout
}

// IsShared reports whether the API lies below the root of a CUE module, which it may share with others.
func (f *Folder) IsShared() bool { return f.Dir != f.root }

// CheckVersion refuses a version that cannot be both a module's version and an OCI tag.
func CheckVersion(version string) error {
	switch {
	case semver.Build(version) != "":
		return fmt.Errorf("version %s has build metadata, and a registry's tag cannot hold a +: use %s", version, semver.Canonical(version))
	case version == "" || semver.Canonical(version) != version:
		return fmt.Errorf("%q is not a version: write v and three numbers, such as v1.2.3 or v1.2.3-rc.1", version)
	}
	return nil
}

// Open reads the API in an absolute folder, and checks that it can have the version.
func Open(dir, version string) (*Folder, error) {
	if err := CheckVersion(version); err != nil {
		return nil, err
	}
	f := &Folder{Dir: dir, root: source.Nearest(dir, "cue.mod")}
	if f.root == "" || !source.Exists(f.path(moduleFile)) {
		return nil, fmt.Errorf("%s is in no CUE module: it has no %s, nor has a folder above it", dir, moduleFile)
	}
	data, err := source.ReadBytes(f.path(moduleFile))
	if err != nil {
		return nil, err
	}
	if f.file, err = modfile.Parse(data, f.path(moduleFile)); err != nil {
		if tooNew := language.Check(f.path(moduleFile), data); tooNew != nil {
			return nil, tooNew
		}
		return nil, f.fault(moduleFile, "%v", err)
	}
	if f.IsShared() {
		f.Version, err = f.sharedVersion(version)
		return f, err
	}
	if major := f.file.MajorVersion(); semver.Major(version) != major {
		return nil, f.fault(moduleFile, "version %s does not match the module's major version %s: publish a %s.x.y, or write module: %q",
			version, major, major, f.file.ModuleRootPath()+"@"+semver.Major(version))
	}
	if f.Version, err = module.NewVersion(f.file.QualifiedModule(), version); err != nil {
		return nil, f.fault(moduleFile, "%v", err)
	}
	return f, nil
}

// path returns where on disk a file of the published module is.
func (f *Folder) path(name string) string {
	if f.cutout != nil && f.cutout.files[name] != "" {
		return f.cutout.files[name]
	}
	if strings.HasPrefix(name, "cue.mod/") {
		return filepath.Join(f.root, filepath.FromSlash(name))
	}
	return filepath.Join(f.Dir, filepath.FromSlash(name))
}

func (f *Folder) fault(name, format string, args ...any) error {
	return source.Errorf(source.Place{File: f.path(name)}, format, args...)
}

// Options say how to pack.
type Options struct {
	// Annotations are added to the manifest.
	Annotations map[string]string
	// Allow holds globs of files that are published although they look like secrets or belong to other tools.
	Allow []string
	// Registry serves dependencies, to find those that an API below its module's root needs.
	Registry modconfig.Registry
}

// Pack builds the module, and unpacks it into the empty folder scratch, so that all else is made from what is published.
func (f *Folder) Pack(ctx context.Context, scratch string, options Options) (*modules.Module, error) {
	files, annotations, err := f.list(ctx, options)
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	if err := modzip.Create(&archive, f.Version, files, onDisk{}); err != nil { //nolint:staticcheck // it has no successor, and gives cue's own digest
		return nil, f.fault(".", "%v", err)
	}
	if err := modules.CheckArchive(f.Version, archive.Bytes()); err != nil {
		return nil, f.fault(".", "the function could not load it: %v", err)
	}
	m := &modules.Module{Version: f.Version, Zip: archive.Bytes(), Dir: scratch, File: f.file}
	if f.cutout != nil {
		m.File = f.cutout.module
	}
	packed, err := contents(m)
	if err != nil {
		return nil, err
	}
	if err := f.refuseSecrets(packed, options.Allow); err != nil {
		return nil, err
	}
	if err := os.CopyFS(scratch, packed); err != nil {
		return nil, err
	}
	declaration, err := fs.ReadFile(packed, moduleFile)
	if err != nil {
		return nil, err
	}
	maps.Copy(annotations, options.Annotations)
	m.Manifest, err = json.Marshal(ocispec.Manifest{
		Versioned:   specs.Versioned{SchemaVersion: 2},
		MediaType:   ocispec.MediaTypeImageManifest,
		Config:      describe(modules.MediaType, []byte(emptyConfig)),
		Layers:      []ocispec.Descriptor{describe(zipType, m.Zip), describe(moduleFileType, declaration)},
		Annotations: annotations,
	})
	m.Digest = oci.Sum(m.Manifest)
	return m, err
}

func describe(mediaType string, data []byte) ocispec.Descriptor {
	return ocispec.Descriptor{MediaType: mediaType, Digest: digest.Digest(oci.Sum(data).String()), Size: int64(len(data))}
}

func contents(m *modules.Module) (*zip.Reader, error) {
	return zip.NewReader(bytes.NewReader(m.Zip), int64(len(m.Zip)))
}
