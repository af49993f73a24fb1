package oci_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/cuegate/cuegate/internal/registry/credential"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

func note(text string) oci.Artifact {
	return oci.Artifact{Type: "application/vnd.example.note", Files: []oci.File{{MediaType: "text/plain", Data: []byte(text)}}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func seed(t *testing.T, registry *registrytest.Registry, path, text string) name.Digest {
	t.Helper()
	image, ref := must(note(text).Image()), registry.Ref(t, path)
	if err := remote.Write(ref, image, registry.Direct()...); err != nil {
		t.Fatal(err)
	}
	return ref.Context().Digest(must(image.Digest()).String())
}

func isManifest(req *http.Request) bool { return strings.Contains(req.URL.Path, "/manifests/") }

func TestReferenceAssumesNothing(t *testing.T) {
	client := oci.New(oci.Options{})
	for _, text := range []string{"app:v1", "org/app:v1", "example.com/app", "example.com/App:v1", "https://example.com/app:v1", ""} {
		if ref, err := client.Reference(text); err == nil {
			t.Errorf("%q was read as %s", text, ref.Name())
		}
	}
	if _, err := client.Reference("example.com/app:v1@" + oci.Sum(nil).String()); err != nil {
		t.Error(err)
	}
}

func TestFailuresHaveKinds(t *testing.T) {
	huge := func(w http.ResponseWriter, _ *http.Request) bool {
		_, _ = w.Write(make([]byte, 17<<20))
		return true
	}
	for title, c := range map[string]struct {
		fault registrytest.Fault
		want  error
	}{
		"404":  {registrytest.Status(404), oci.ErrAbsent},
		"403":  {registrytest.Status(403), oci.ErrDenied},
		"401":  {registrytest.Status(401), oci.ErrDenied},
		"429":  {registrytest.Status(429), oci.ErrUnreachable},
		"500":  {registrytest.Status(500), oci.ErrUnreachable},
		"drop": {registrytest.Drop, oci.ErrUnreachable},
		"hang": {registrytest.Hang, oci.ErrUnreachable},
		"huge": {huge, oci.ErrTooLarge},
	} {
		t.Run(title, func(t *testing.T) {
			registry := registrytest.New(t, registrytest.Options{})
			registry.SetFault(registrytest.When(isManifest, c.fault))
			options := oci.Options{Attempts: 1}
			if title == "hang" {
				options.Timeout = 200 * time.Millisecond
			}
			_, err := oci.New(options).Digest(t.Context(), registry.Ref(t, "app:v1"))
			if !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
		})
	}
}

func TestA404OutsideTheRepositoryIsNotAbsence(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	registry.SetFault(registrytest.Status(404))
	_, err := oci.New(oci.Options{Attempts: 1}).Digest(t.Context(), registry.Ref(t, "app:v1"))
	if err == nil || errors.Is(err, oci.ErrAbsent) {
		t.Errorf("got %v", err)
	}
}

func TestRequestsAreRetried(t *testing.T) {
	for _, fault := range []registrytest.Fault{registrytest.Status(503), registrytest.Drop} {
		for _, method := range []string{"HEAD", "PATCH", "PUT"} {
			registry := registrytest.New(t, registrytest.Options{})
			registry.SetFault(registrytest.When(func(r *http.Request) bool { return r.Method == method }, registrytest.Times(1, fault)))
			if err := oci.New(oci.Options{}).Push(t.Context(), registry.Ref(t, "app:v1"), must(note("a").Image())); err != nil {
				t.Errorf("%s: %v", method, err)
			}
		}
	}
}

func TestBothClientsShareCredentials(t *testing.T) {
	for _, tokens := range []bool{false, true} {
		registry := registrytest.New(t, registrytest.Options{User: "ci", Password: "s3cret", Tokens: tokens})
		seed(t, registry, "app:v1", "a")
		try := func(t *testing.T, options oci.Options, want error) {
			client := oci.New(options)
			_, err := client.Digest(t.Context(), registry.Ref(t, "app:v1"))
			_, cueErr := must(client.CUE(registry.Host, true)).ResolveTag(t.Context(), "app", "v1")
			for _, err := range []error{err, oci.Classify("app", cueErr)} {
				if !errors.Is(err, want) || strings.Contains(fmt.Sprint(err), "s3cret") {
					t.Errorf("got %v, want %v", err, want)
				}
			}
		}
		t.Run("none", func(t *testing.T) { try(t, oci.Options{}, oci.ErrDenied) })
		t.Run("explicit", func(t *testing.T) {
			try(t, oci.Options{Logins: []credential.Login{{Host: registry.Host, User: "ci", Token: "s3cret"}}}, nil)
		})
		t.Run("explicit for another host", func(t *testing.T) {
			try(t, oci.Options{Logins: []credential.Login{{Host: "example.com", User: "ci", Token: "s3cret"}}}, oci.ErrDenied)
		})
		t.Run("docker", func(t *testing.T) {
			t.Setenv("DOCKER_CONFIG", registry.DockerConfig(t))
			try(t, oci.Options{}, nil)
		})
		t.Run("fallback", func(t *testing.T) {
			try(t, oci.Options{Logins: []credential.Login{{Host: registry.Host, User: "ci", Token: "s3cret", Fallback: true}}}, nil)
			t.Setenv("DOCKER_CONFIG", registry.DockerConfig(t))
			try(t, oci.Options{Logins: []credential.Login{{Host: registry.Host, User: "ci", Token: "wrong", Fallback: true}}}, nil)
		})
		if tokens {
			t.Run("cue login", func(t *testing.T) {
				dir := t.TempDir()
				logins := fmt.Sprintf(`{"registries": {%q: {"access_token": %q}}}`, registry.Host, registrytest.Token)
				if err := os.WriteFile(filepath.Join(dir, "logins.json"), []byte(logins), 0o600); err != nil {
					t.Fatal(err)
				}
				t.Setenv("CUE_CONFIG_DIR", dir)
				try(t, oci.Options{}, nil)
			})
		}
	}
}

func TestReferrers(t *testing.T) {
	for _, api := range []bool{false, true} {
		registry := registrytest.New(t, registrytest.Options{Referrers: api})
		client := oci.New(oci.Options{CacheDir: t.TempDir(), Attempts: 1})
		subject := seed(t, registry, "app:v1", "subject")

		// The first attempt stops after the manifest and before the fallback tag.
		registry.SetFault(registrytest.When(func(r *http.Request) bool { return strings.Contains(r.URL.Path, "/referrers/") }, registrytest.Status(500)))
		if _, err := client.Attach(t.Context(), subject, note("record")); err == nil {
			t.Fatal("the fault went unnoticed")
		}
		registry.SetFault(nil)
		attached := must(client.Attach(t.Context(), subject, note("record")))
		must(client.Attach(t.Context(), subject, note("record")))
		must(client.Attach(t.Context(), subject, oci.Artifact{Type: "application/vnd.example.other", Files: note("x").Files}))

		listed := must(client.Referrers(t.Context(), subject, note("").Type))
		if len(listed) != 1 || listed[0].Digest.String() != attached.DigestStr() {
			t.Fatalf("referrers API %v: listed %v, want only %s", api, listed, attached)
		}
		artifact, _, err := client.Artifact(t.Context(), attached, 1<<20)
		if err != nil || !cmp.Equal(artifact.Files, note("record").Files) || artifact.Subject.Digest.String() != subject.DigestStr() {
			t.Errorf("read back %+v, %v", artifact, err)
		}
	}
}

func TestCache(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	dir, ref := t.TempDir(), registry.Ref(t, "app:v1")
	expect := func(options oci.Options, want string, wantErr error, wantRequests bool) {
		t.Helper()
		options.CacheDir = dir
		before := len(registry.Requests())
		artifact, _, err := oci.New(options).Artifact(t.Context(), ref, 1<<20)
		if !errors.Is(err, wantErr) || (err == nil && string(artifact.Files[0].Data) != want) {
			t.Errorf("got %v, %v; want %q, %v", artifact.Files, err, want, wantErr)
		}
		if asked := len(registry.Requests()) > before; asked != wantRequests {
			t.Errorf("asked the registry: %v", asked)
		}
	}
	seed(t, registry, "app:v1", "old")
	expect(oci.Options{Offline: true}, "", oci.ErrOffline, false)
	expect(oci.Options{}, "old", nil, true)
	seed(t, registry, "app:v1", "new")
	expect(oci.Options{}, "old", nil, false)
	expect(oci.Options{Refresh: true}, "new", nil, true)
	expect(oci.Options{Offline: true}, "new", nil, false)

	store := must(oci.New(oci.Options{CacheDir: dir}).Cache())
	if err := os.WriteFile(store.Path(oci.BlobPath(oci.Sum([]byte("new")))), []byte("bad"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(oci.Options{Offline: true}, "", oci.ErrOffline, false)
	expect(oci.Options{}, "new", nil, true)

	seed(t, registry, "app:v1", strings.Repeat("x", 1<<20+1))
	expect(oci.Options{Refresh: true}, "", oci.ErrTooLarge, true)
}

func TestImageTakesAMD64AndWorksOffline(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	arm, amd := must(random.Image(64, 1)), must(random.Image(64, 1))
	on := func(arch string) v1.Descriptor {
		return v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}}
	}
	index := mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: arm, Descriptor: on("arm64")}, mutate.IndexAddendum{Add: amd, Descriptor: on("amd64")})
	dir, ref := t.TempDir(), registry.Ref(t, "app:v1")
	if err := remote.WriteIndex(ref, index, registry.Direct()...); err != nil {
		t.Fatal(err)
	}
	want := must(io.ReadAll(mutate.Extract(amd)))
	for _, offline := range []bool{false, true} {
		image := must(oci.New(oci.Options{CacheDir: dir, Offline: offline}).Image(t.Context(), ref))
		if got := must(io.ReadAll(mutate.Extract(image))); !cmp.Equal(got, want) {
			t.Errorf("offline %v: not the amd64 image's files", offline)
		}
	}
}

func TestCacheDirNeedsNoHome(t *testing.T) {
	temp := t.TempDir()
	for _, variable := range []string{"CUE_CACHE_DIR", "XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, "")
	}
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	if dir := must(oci.CacheDir("")); filepath.Dir(dir) != temp {
		t.Errorf("got %s, want a folder in %s", dir, temp)
	}
}
