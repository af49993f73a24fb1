package crds

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

// unpacked is a package whose documents lie in the cache.
type unpacked struct {
	name       string
	dir        string
	files      []entry
	isProvider bool
	dependsOn  []PackageRef
}

func (l *Library) findInPackage(pkg *unpacked, kind schema.GroupKind) (*Definition, error) {
	// Crossplane drops a package's unknown keywords too, so they are not checked.
	found, err := l.found.Get(query{pkg.dir, kind}, func() (*Definition, error) { return l.find(pkg.dir, kind) })
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pkg.name, err)
	}
	return found, nil
}

func (l *Library) fetch(ctx context.Context, ref PackageRef) (*unpacked, error) {
	return l.packages.Get(ref.String(), func() (*unpacked, error) {
		digest, err := l.resolveUnlessDown(ctx, ref)
		if err != nil {
			return nil, err
		}
		pkg := &unpacked{name: ref.String()}
		if pkg.dir, err = l.unpack(ctx, digest); err != nil {
			return nil, err
		}
		if pkg.files, err = l.entries(pkg.dir); err != nil {
			return nil, err
		}
		// A package without its meta document still has CRDs.
		text, _ := yamlfile.ReadFile(filepath.Join(pkg.dir, metaFile))
		if meta, _ := text.Object(); meta != nil {
			pkg.isProvider = fieldpath.Text(meta.Value, "kind") == "Provider"
			pkg.dependsOn = DependenciesOf(meta)
		}
		return pkg, nil
	})
}

// resolveUnlessDown asks a host that was out of reach no more, since each try waits for its time-out.
func (l *Library) resolveUnlessDown(ctx context.Context, ref PackageRef) (name.Digest, error) {
	if ref.Required {
		return l.resolve(ctx, ref)
	}
	host, _, _ := strings.Cut(ref.Package, "/")
	_, isDown := l.downHosts.Load(host)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if isDown {
		cancel() // what is cached still answers
	}
	digest, err := l.resolve(ctx, ref)
	if errors.Is(err, oci.ErrUnreachable) || isDown && err != nil {
		l.downHosts.Store(host, true)
		return name.Digest{}, fmt.Errorf("%s: %w", ref, oci.ErrUnreachable)
	}
	return digest, err
}

func (l *Library) resolve(ctx context.Context, ref PackageRef) (name.Digest, error) {
	if ref.Version == "" {
		reference, err := l.client.Reference(ref.Package)
		if err != nil {
			return name.Digest{}, err
		}
		return l.client.Resolve(ctx, reference)
	}
	repository, err := l.client.Repository(ref.Package)
	if err != nil {
		return name.Digest{}, err
	}
	return l.client.ResolveVersion(ctx, repository, ref.Version)
}

// metaFile holds the meta document of an unpacked package.
const metaFile = "meta"

// unpack returns a folder, in the cache, with the documents of a package.
func (l *Library) unpack(ctx context.Context, digest name.Digest) (string, error) {
	store, err := l.client.Cache()
	if err != nil {
		return "", err
	}
	hash, err := v1.NewHash(digest.DigestStr())
	if err != nil {
		return "", err
	}
	dir := store.Path("unpacked-packages/" + hash.Hex)
	if source.Exists(dir) {
		return dir, nil
	}
	image, err := l.client.Image(ctx, digest)
	if err != nil {
		return "", err
	}
	stream, err := xpkg.Read(image)
	if err != nil {
		return "", fmt.Errorf("%s: %w", digest, err)
	}
	return dir, writeDocuments(dir, source.Text(stream))
}

// writeDocuments makes dir appear whole, so that two runs may share the cache.
func writeDocuments(dir string, stream []byte) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	temporary, err := os.MkdirTemp(filepath.Dir(dir), "unpacking-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temporary)
	for line, document := range documents(stream) {
		file := fmt.Sprintf("%09d.yaml", line)
		if isMeta(document) {
			file = metaFile
		} else if len(yamlfile.WordsAfter(document, "group")) == 0 {
			continue
		}
		if err := os.WriteFile(filepath.Join(temporary, file), document, 0o644); err != nil {
			return err
		}
	}
	if err := os.Rename(temporary, dir); err != nil && !source.Exists(dir) {
		return err
	}
	return nil
}
