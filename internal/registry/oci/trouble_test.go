package oci_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/opencontainers/go-digest"

	"github.com/cuegate/cuegate/internal/registry/credential"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/testtree"
)

func TestRetryAfterIsHonoured(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	seed(t, registry, "app:v1", "a")
	limit := func(seconds int) {
		var until time.Time
		registry.SetFault(registrytest.When(isManifest, func(w http.ResponseWriter, req *http.Request) bool {
			switch {
			case until.IsZero():
				until = time.Now().Add(time.Duration(seconds) * time.Second)
			case time.Now().After(until):
				return false
			default:
				t.Error("a request came before the time was over")
			}
			w.Header().Set("Retry-After", strconv.Itoa(seconds))
			return registrytest.Status(http.StatusTooManyRequests)(w, req)
		}))
	}
	limit(1)
	if _, err := oci.New(oci.Options{}).Digest(t.Context(), registry.Ref(t, "app:v1")); err != nil {
		t.Error(err)
	}
	limit(3600)
	_, err := oci.New(oci.Options{}).Digest(t.Context(), registry.Ref(t, "app:v1"))
	if !errors.Is(err, oci.ErrUnreachable) || !strings.Contains(err.Error(), "asks to wait") {
		t.Errorf("got %v", err)
	}
}

func TestACutDownloadIsRetried(t *testing.T) {
	text := strings.Repeat("0123456789", 10_000)
	layer := oci.Sum([]byte(text))
	for _, part := range []string{"/manifests/", "/blobs/"} {
		registry := registrytest.New(t, registrytest.Options{})
		seed(t, registry, "app:v1", text)
		cut := func(times int) *oci.Client {
			matches := func(req *http.Request) bool { return strings.Contains(req.URL.Path, part) }
			registry.SetFault(registrytest.When(matches, registrytest.Times(times, registry.Cut)))
			return oci.New(oci.Options{CacheDir: t.TempDir(), Attempts: 2})
		}
		artifact, _, err := cut(1).Artifact(t.Context(), registry.Ref(t, "app:v1"), 1<<20)
		if err != nil || string(artifact.Files[0].Data) != text {
			t.Errorf("%s: %v", part, err)
		}
		if _, _, err := cut(100).Artifact(t.Context(), registry.Ref(t, "app:v1"), 1<<20); !errors.Is(err, oci.ErrUnreachable) {
			t.Errorf("%s, always cut: %v", part, err)
		}
		blob := must(must(cut(1).CUE(registry.Host, true)).GetBlob(t.Context(), "app", digest.Digest(layer.String())))
		if data, err := io.ReadAll(blob); errors.Join(err, blob.Close()) != nil || string(data) != text {
			t.Errorf("%s, with CUE's client: %v", part, err)
		}
	}
}

func TestAnExpiredCUELoginIsRefreshed(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{User: "ci", Password: "s3cret", Tokens: true})
	seed(t, registry, "app:v1", "a")
	valid := "first"
	registry.SetFault(func(w http.ResponseWriter, req *http.Request) bool {
		if req.URL.Path != "/login/oauth/token" {
			return false
		}
		if given := req.PostFormValue("refresh_token"); given != valid {
			http.Error(w, "unknown token "+given, http.StatusBadRequest)
			return true
		}
		valid = "second"
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"access_token": %q, "refresh_token": "second", "expires_in": 3600}`, registrytest.Token)
		return true
	})
	expired := fmt.Sprintf(`{"registries": {
		%q: {"access_token": "old", "refresh_token": "first", "expiry": "2020-01-01T00:00:00Z"},
		"other.example": {"access_token": "kept"}}}`, registry.Host)
	try := func() error {
		_, err := oci.New(oci.Options{}).Digest(t.Context(), registry.Ref(t, "app:v1"))
		return err
	}

	dir := testtree.New(t, map[string]string{"logins.json": expired})
	t.Setenv("CUE_CONFIG_DIR", dir)
	if err := errors.Join(try(), try()); err != nil {
		t.Fatal(err)
	}
	stored := string(must(os.ReadFile(filepath.Join(dir, "logins.json"))))
	if !strings.Contains(stored, `"second"`) || !strings.Contains(stored, `"kept"`) {
		t.Errorf("logins.json holds %s", stored)
	}

	testtree.Write(t, dir, map[string]string{"logins.json": expired})
	if err := try(); !oci.CannotTell(err) || !strings.Contains(err.Error(), "run `cue login`") || strings.Contains(err.Error(), "first") {
		t.Errorf("with a used refresh token: %v", err)
	}
}

func TestADeniedReadIsAskedAgainAsAWriter(t *testing.T) {
	for _, service := range []registrytest.Service{registrytest.Quay, registrytest.GHCR, registrytest.DockerHub} {
		registry := registrytest.New(t, registrytest.Options{Service: service, User: "ci", Password: "s3cret"})
		repo := registry.Ref(t, "acme/app:v1").Context()
		client := oci.New(oci.Options{Logins: []credential.Login{{Host: registry.Host, User: "ci", Token: "s3cret"}}})
		if _, err := client.Tags(t.Context(), repo); !errors.Is(err, oci.ErrDenied) {
			t.Errorf("%s, as a reader: %v", service, err)
		}
		client.WillWrite(repo)
		if _, err := client.Tags(t.Context(), repo); !errors.Is(err, oci.ErrAbsent) {
			t.Errorf("%s, as a writer: %v", service, err)
		}
		stranger := oci.New(oci.Options{})
		stranger.WillWrite(repo)
		if _, err := stranger.Tags(t.Context(), repo); !errors.Is(err, oci.ErrDenied) {
			t.Errorf("%s, with no login: %v", service, err)
		}
	}
}
