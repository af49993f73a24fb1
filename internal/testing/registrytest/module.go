package registrytest

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"cuelabs.dev/go/oci/ociregistry/ociclient"
	"cuelang.org/go/mod/modfile"
	"cuelang.org/go/mod/modregistry"
	"cuelang.org/go/mod/module"
	"cuelang.org/go/mod/modzip"

	"github.com/cuegate/cuegate/internal/testing/testtree"
)

// Module is a module that was pushed.
type Module struct {
	// Ref is path@version.
	Ref    string
	Digest string
}

// PushModule publishes the CUE module in dir with CUE's own client, replacing that version if it exists.
func (r *Registry) PushModule(t testing.TB, dir, version string) Module {
	t.Helper()
	pushed, err := r.Publish(t.Context(), dir, version)
	if err != nil {
		t.Fatalf("push %s: %v", dir, err)
	}
	return pushed
}

// PushFiles is PushModule for a module given as file names and their text.
func (r *Registry) PushFiles(t testing.TB, files map[string]string, version string) Module {
	t.Helper()
	return r.PushModule(t, testtree.New(t, files), version)
}

// Publish is PushModule outside a test.
func (r *Registry) Publish(ctx context.Context, dir, version string) (Module, error) {
	path := filepath.Join(dir, "cue.mod", "module.cue")
	data, err := os.ReadFile(path)
	if err != nil {
		return Module{}, err
	}
	file, err := modfile.Parse(data, path)
	if err != nil {
		return Module{}, err
	}
	mv, err := module.NewVersion(file.QualifiedModule(), version)
	if err != nil {
		return Module{}, err
	}
	var archive bytes.Buffer
	if err := modzip.CreateFromDir(&archive, mv, dir); err != nil {
		return Module{}, err
	}
	remote, err := ociclient.New(r.Host, &ociclient.Options{Insecure: true, Transport: direct{r.store}})
	if err != nil {
		return Module{}, err
	}
	client := modregistry.NewClient(remote)
	if err := client.PutModule(ctx, mv, bytes.NewReader(archive.Bytes()), int64(archive.Len())); err != nil {
		return Module{}, err
	}
	pushed, err := client.GetModule(ctx, mv)
	if err != nil {
		return Module{}, err
	}
	return Module{Ref: mv.String(), Digest: string(pushed.ManifestDigest())}, nil
}

// CacheDir returns a temporary cache folder. Unlike t.TempDir alone, it can be removed
// although CUE makes its cached modules read-only.
func CacheDir(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	t.Cleanup(func() {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				return os.Chmod(path, 0o755)
			}
			return err
		})
	})
	return dir
}
