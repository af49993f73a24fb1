package modules_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/load"
	"golang.org/x/sync/errgroup"

	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const libModule = `module: "example.com/lib@v0", language: version: "v0.16.0"`

func lib(value string) map[string]string {
	return map[string]string{"cue.mod/module.cue": libModule, "lib.cue": "package lib\nvalue: " + value}
}

var app = map[string]string{
	"cue.mod/module.cue": `module: "example.com/app@v0", language: version: "v0.16.0", deps: "example.com/lib@v0": v: "v0.1.0"`,
	"app.cue":            "package app\nimport \"example.com/lib\"\nvalue: lib.value",
}

func options(registry *registrytest.Registry, cache string) modules.Options {
	return modules.Options{CUERegistry: registry.CUERegistry(), Client: oci.New(oci.Options{CacheDir: cache, Attempts: 1})}
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)); err != nil {
		t.Fatal(err)
	}
}

func TestRegistryServesPrivateDependenciesThenTheCache(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{User: "ci", Password: "secret", Tokens: true})
	t.Setenv("DOCKER_CONFIG", registry.DockerConfig(t))
	registry.PushFiles(t, lib("7"), "v0.1.0")
	dir, cache := t.TempDir(), registrytest.CacheDir(t)
	for name, text := range app {
		write(t, filepath.Join(dir, name), []byte(text))
	}
	for _, o := range []modules.Options{{CUERegistry: registry.CUERegistry()}, {CUERegistry: registry.CUERegistry(), Offline: true}, {CUERegistry: "none"}} {
		o.CacheDir = cache
		instance := load.Instances(nil, &load.Config{Dir: dir, Registry: modules.Registry(o)})[0]
		if got, err := cuecontext.New().BuildInstance(instance).LookupPath(cue.ParsePath("value")).Int64(); got != 7 {
			t.Errorf("%+v: got %d, %v", o, got, err)
		}
	}
}

func TestRegistryErrorsHaveKinds(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	version := must(modules.ParseRef("example.com/lib@v0.1.0"))
	expect := func(o modules.Options, want error) {
		t.Helper()
		if _, err := modules.Registry(o).Fetch(t.Context(), version); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	expect(options(registry, t.TempDir()), oci.ErrAbsent)
	expect(modules.Options{CUERegistry: "none", CacheDir: t.TempDir()}, modules.ErrNoRegistry)
	expect(modules.Options{CUERegistry: registry.CUERegistry(), CacheDir: t.TempDir(), Offline: true}, oci.ErrOffline)
	registry.SetFault(registrytest.Status(403))
	expect(options(registry, t.TempDir()), oci.ErrDenied)
	registry.SetFault(registrytest.Status(500))
	expect(options(registry, t.TempDir()), oci.ErrUnreachable)
	registry.Close()
	expect(options(registry, t.TempDir()), oci.ErrUnreachable)
}

func TestRootFollowsTheTagAndOutlivesTheRegistry(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	cache := t.TempDir()
	expect := func(pushed registrytest.Module, value string) {
		t.Helper()
		got := must(modules.New(options(registry, cache)).Root(t.Context(), pushed.Ref))
		if text := string(must(os.ReadFile(filepath.Join(got.Dir, "lib.cue")))); got.Digest.String() != pushed.Digest || !strings.HasSuffix(text, value) {
			t.Errorf("got %s with %q, want %s with %s", got.Digest, text, pushed.Digest, value)
		}
	}
	expect(registry.PushFiles(t, lib("1"), "v0.1.0"), "1")
	moved := registry.PushFiles(t, lib("2"), "v0.1.0")
	expect(moved, "2")
	registry.Close()
	expect(moved, "2")
}

func TestADamagedFolderIsRepaired(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	pushed := registry.PushFiles(t, lib("1"), "v0.1.0")
	cache := t.TempDir()
	dir := must(modules.New(options(registry, cache)).Root(t.Context(), pushed.Ref)).Dir
	for _, name := range []string{"lib.cue", "extra.cue"} {
		write(t, filepath.Join(dir, name), []byte("package lib\nvalue: 666"))
		var group errgroup.Group
		for range 4 {
			group.Go(func() error {
				_, err := modules.New(options(registry, cache)).Root(t.Context(), pushed.Ref)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
		if data, _ := os.ReadFile(filepath.Join(dir, name)); bytes.Contains(data, []byte("666")) {
			t.Errorf("%s is still damaged", name)
		}
	}
}

func TestProcessesShareACache(t *testing.T) {
	const ref = "example.com/lib@v0.1.0"
	if host, cache, ok := registrytest.Racer(); ok {
		o := modules.Options{CUERegistry: host + "+insecure", CacheDir: cache}
		root := must(modules.New(o).Root(t.Context(), ref))
		dependency := must(modules.Registry(o).Fetch(t.Context(), root.Version))
		for _, files := range []fs.FS{os.DirFS(root.Dir), must(fs.Sub(dependency.FS, dependency.Dir))} {
			if found := must(fs.Glob(files, "*.cue")); len(found) != 200 {
				t.Errorf("the folder has %d files", len(found))
			}
		}
		return
	}
	files := lib("1")
	for i := range 199 {
		files[fmt.Sprintf("%d.cue", i)] = "package lib"
	}
	registry := registrytest.New(t, registrytest.Options{})
	registry.PushFiles(t, files, "v0.1.0")
	registry.Race(t, registrytest.CacheDir(t))
}

func TestEmbeddedModulesNeedNoRegistryAndNoCache(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	dependency, pushed := registry.PushFiles(t, lib("1"), "v0.1.0"), registry.PushFiles(t, app, "v0.2.0")
	online := modules.New(options(registry, t.TempDir()))
	root := must(online.Root(t.Context(), pushed.Ref))
	store := t.TempDir()
	for name, data := range must(modules.Embed(append(must(online.Modules(t.Context(), root.File.DepVersions())), root)...)) {
		write(t, filepath.Join(store, name), data)
	}

	cache := filepath.Join(t.TempDir(), "cache")
	embedded := modules.New(modules.Options{CUERegistry: "none", Embedded: store, CacheDir: cache})
	root = must(embedded.Root(t.Context(), pushed.Ref))
	if got := must(embedded.Modules(t.Context(), root.File.DepVersions()))[0]; root.Digest.String() != pushed.Digest || got.Digest.String() != dependency.Digest {
		t.Errorf("got %s and %s", root.Digest, got.Digest)
	}
	if _, err := os.Stat(cache); err == nil {
		t.Error("the cache was written")
	}
	write(t, filepath.Join(root.Dir, "app.cue"), []byte("package app"))
	if _, err := embedded.Root(t.Context(), pushed.Ref); err == nil {
		t.Error("a changed file was served")
	}
}

func TestParseRefNeedsAFullVersion(t *testing.T) {
	for _, ref := range []string{"example.com/app@v0", "example.com/app", "", "example.com/app@latest"} {
		if _, err := modules.ParseRef(ref); err == nil {
			t.Errorf("%q was accepted", ref)
		}
	}
}
