package server_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/testing/functiontest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

func push(t *testing.T, registry *registrytest.Registry, value string) registrytest.Module {
	t.Helper()
	return registry.PushFiles(t, module("app", `value: "`+value+`"`), "v0.1.0")
}

func pushLibrary(t *testing.T, registry *registrytest.Registry, value string) registrytest.Module {
	t.Helper()
	return registry.PushFiles(t, map[string]string{
		"cue.mod/module.cue": `module: "example.com/lib@v0", language: version: "v0.16.0"`,
		"lib.cue":            "package lib\nvalue: \"" + value + `"`,
	}, "v0.3.0")
}

func pushDependent(t *testing.T, registry *registrytest.Registry) registrytest.Module {
	t.Helper()
	files := module("app", "value: _value")
	files["cue.mod/module.cue"] += `, deps: "example.com/lib@v0": v: "v0.3.0"`
	files["value.cue"] = "package app\nimport \"example.com/lib\"\n_value: lib.value"
	return registry.PushFiles(t, files, "v0.1.0")
}

func count(requests []string, part string) int {
	return strings.Count(strings.Join(requests, "\n"), part)
}

func TestFirstCallsFetchOnceAndWarmCallsAskNothing(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	pushLibrary(t, registry, "a")
	pushed := pushDependent(t, registry)
	s := serve(t, registry, "--resolve-interval=1h")
	registry.SetFault(registrytest.Delay(20 * time.Millisecond))
	var calls sync.WaitGroup
	for range 50 {
		calls.Go(func() { s.expect(request(pinned(pushed), nil), "a") })
	}
	calls.Wait()
	first := registry.Requests()
	if count(first, "/blobs/") != 2 || count(first, "/manifests/") != 2 {
		t.Errorf("two modules took these requests: %q", first)
	}

	registry.SetFault(registrytest.Hang)
	s.expect(request(pinned(pushed), nil), "a")
	s.expect(request(function.Input{Module: pushed.Ref}, nil), "a")
	if later := registry.Requests()[len(first):]; len(later) > 0 {
		t.Errorf("warm calls asked %q", later)
	}
}

func TestAVerifiedModuleOutlivesItsRegistry(t *testing.T) {
	for name, fault := range map[string]registrytest.Fault{
		"hang": registrytest.Hang, "drop": registrytest.Drop,
		"401": registrytest.Status(401), "403": registrytest.Status(403), "404": registrytest.Status(404),
		"429": registrytest.Status(429), "500": registrytest.Status(500),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			registry := registrytest.New(t, registrytest.Options{})
			pushLibrary(t, registry, "a")
			req := request(pinned(pushDependent(t, registry)), nil)
			cache := "--cache-dir=" + t.TempDir()
			s := serve(t, registry, cache, "--resolve-interval=50ms", "--registry-timeout=1s")
			s.await("the first render", req, func(rsp *fnv1.RunFunctionResponse) bool { return valueOf(rsp) == "a" })

			registry.SetFault(fault)
			eventually(t, "a warning tells of the trouble", func() bool { return strings.Contains(warnings(s.expect(req, "a")), "cannot check the tag") })
			restarted := serve(t, registry, cache)
			restarted.expect(req, "a")
			serve(t, registry, "--registry-timeout=100ms").expectFatal(req, "example.com/app@v0.1.0")

			registry.SetFault(nil)
			eventually(t, "the warning ends", func() bool { return warnings(s.expect(req, "a")) == "" })
		})
	}
}

func TestMovedTag(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	old := push(t, registry, "old")
	strict := serve(t, registry, "--resolve-interval=20ms")
	lenient := serve(t, registry, "--resolve-interval=20ms", "CUEGATE_SERVE_PINNED=true")
	for _, s := range []*server{strict, lenient} {
		s.expect(request(pinned(old), nil), "old")
	}

	moved := push(t, registry, "new")
	strict.await("the move is seen", request(function.Input{Module: old.Ref}, nil), func(rsp *fnv1.RunFunctionResponse) bool { return valueOf(rsp) == "new" })
	strict.expectFatal(request(pinned(old), nil), "digest mismatch", old.Digest, moved.Digest)
	eventually(t, "the move is logged", func() bool { return strings.Contains(strict.logs.String(), "tag moved") })
	eventually(t, "a warning tells of the move", func() bool {
		return strings.Contains(warnings(lenient.expect(request(pinned(old), nil), "old")), "has moved to "+moved.Digest)
	})
	serve(t, registry, "--serve-pinned").expect(request(pinned(old), nil), "old")
}

func TestANewPinIsLookedUpAtOnceAndOnlyOnce(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	old := push(t, registry, "old")
	s := serve(t, registry, "--resolve-interval=1h")
	s.expect(request(pinned(old), nil), "old")
	moved := push(t, registry, "new")
	s.expect(request(pinned(moved), nil), "new")
	s.expectFatal(request(pinned(old), nil), "digest mismatch")
	before := len(registry.Requests())
	s.expectFatal(request(pinned(old), nil), "digest mismatch")
	if asked := registry.Requests()[before:]; len(asked) > 0 {
		t.Errorf("asked %q", asked)
	}
}

func TestAWrongDigestIsNeverRendered(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	step := pinned(push(t, registry, "a"))
	step.ExpectedDigest = oci.Sum(nil).String()
	serve(t, registry).expectFatal(request(step, nil), "digest mismatch")
	if count(registry.Requests(), "/blobs/") > 0 {
		t.Error("the refused module was downloaded")
	}
	serve(t, registry, "--serve-pinned").expectFatal(request(step, nil), "not found")
}

func TestDependencyDigests(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	library := pushLibrary(t, registry, "old")
	step := pinned(pushDependent(t, registry))
	with := func(digests map[string]string) *fnv1.RunFunctionRequest {
		step.DependencyDigests = digests
		return request(step, nil)
	}
	s := serve(t, registry, "--resolve-interval=20ms")
	good := with(map[string]string{library.Ref: library.Digest})
	s.expect(good, "old")
	s.expectFatal(with(map[string]string{"example.com/other@v0.1.0": library.Digest}), `no digest for "example.com/lib@v0.3.0"`)
	s.expectFatal(with(map[string]string{library.Ref: library.Digest, "example.com/other@v0.1.0": library.Digest}), "does not depend")

	moved := pushLibrary(t, registry, "new")
	s.await("the move is seen", good, func(rsp *fnv1.RunFunctionResponse) bool {
		if valueOf(rsp) == "new" {
			t.Fatal("rendered bytes that were not pinned")
		}
		return strings.Contains(functiontest.Messages(rsp, fnv1.Severity_SEVERITY_FATAL), `"example.com/lib@v0.3.0" manifest digest mismatch`)
	})
	s.expect(with(map[string]string{library.Ref: moved.Digest}), "new")
}

func TestPrivateRegistry(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{User: "cluster", Password: "secret", Tokens: true})
	req := request(pinned(push(t, registry, "a")), nil)
	serve(t, registry).expectFatal(req, "denied access")
	serve(t, registry, "DOCKER_CONFIG="+registry.DockerConfig(t)).expect(req, "a")
}

func TestATamperedCacheIsNotRendered(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	req := request(pinned(push(t, registry, "genuine")), nil)
	cache := t.TempDir()
	serve(t, registry, "--cache-dir="+cache).expect(req, "genuine")
	files, _ := filepath.Glob(filepath.Join(cache, "cuegate", "modules", "*", "transform.cue"))
	if len(files) != 1 {
		t.Fatalf("cached: %q", files)
	}
	if err := source.WriteFile(files[0], []byte(module("app", `value: "tampered"`)["transform.cue"])); err != nil {
		t.Fatal(err)
	}
	registry.Close()
	serve(t, registry, "--cache-dir="+cache).expect(req, "genuine")
}

func TestTheCacheIsBounded(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	cache := t.TempDir()
	s := serve(t, registry, "--cache-dir="+cache, "--max-cache-size=1")
	for _, name := range strings.Fields("a b c d e f") {
		files := module(name, `value: "`+name+`"`)
		files["padding.txt"] = strings.Repeat(name, 400<<10)
		s.expect(request(pinned(registry.PushFiles(t, files, "v0.1.0")), nil), name)
	}
	var size int64
	err := filepath.Walk(cache, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	})
	if err != nil || size < 400<<10 || size > 1<<20 {
		t.Errorf("the cache holds %d bytes, %v", size, err)
	}
}

func TestEmbeddedModulesNeedNoRegistryAndNoWritableFolder(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	library, pushed := pushLibrary(t, registry, "a"), pushDependent(t, registry)
	fetcher := modules.New(modules.Options{CUERegistry: registry.CUERegistry(), CacheDir: t.TempDir()})
	var embedded []*modules.Module
	for _, ref := range []string{pushed.Ref, library.Ref} {
		fetched, err := fetcher.Root(t.Context(), ref)
		if err != nil {
			t.Fatal(err)
		}
		embedded = append(embedded, fetched)
	}
	files, err := modules.Embed(embedded...)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, data := range files {
		if err := source.WriteFile(filepath.Join(dir, name), data); err != nil {
			t.Fatal(err)
		}
	}

	before := len(registry.Requests())
	s := serve(t, registry, "--embedded-dir="+dir, "--resolve-interval=1ms", "TMPDIR="+filepath.Join(os.DevNull, "tmp"))
	step := pinned(pushed)
	step.DependencyDigests = map[string]string{library.Ref: library.Digest}
	s.expect(request(step, nil), "a")
	step.ExpectedDigest = library.Digest
	s.expectFatal(request(step, nil), "digest mismatch")
	if asked := registry.Requests()[before:]; len(asked) > 0 {
		t.Errorf("asked %q", asked)
	}
}
