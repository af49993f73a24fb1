package oci_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

// flooding starts a registry that sends blank space, until the client hangs up, for each path with this part.
func flooding(t *testing.T, part string) (*registrytest.Registry, *atomic.Int64) {
	registry, sent := registrytest.New(t, registrytest.Options{}), new(atomic.Int64)
	registry.SetFault(func(w http.ResponseWriter, req *http.Request) bool {
		if !strings.Contains(req.URL.Path, part) {
			return false
		}
		w.Header().Set("Content-Type", "application/vnd.oci.image.index.v1+json")
		for chunk := []byte(strings.Repeat(" ", 1<<20)); ; sent.Add(1 << 20) {
			if _, err := w.Write(chunk); err != nil {
				return true
			}
		}
	})
	return registry, sent
}

func TestAnEndlessReplyIsCutOff(t *testing.T) {
	client := oci.New(oci.Options{CacheDir: t.TempDir()})
	for _, part := range []string{"/manifests/", "/tags/", "/referrers/"} {
		registry, sent := flooding(t, part)
		// The name must not win a layer's limit.
		repo := registry.Ref(t, "team/blobs/app:v1").Context()
		_, manifestErr := client.Get(t.Context(), repo.Tag("v1"))
		_, tagsErr := client.Tags(t.Context(), repo)
		_, referrersErr := client.Referrers(t.Context(), repo.Digest(oci.Sum(nil).String()), "any")
		if err := errors.Join(manifestErr, tagsErr, referrersErr); !errors.Is(err, oci.ErrTooLarge) || !strings.Contains(err.Error(), "16 MiB") || sent.Load() > 80<<20 {
			t.Errorf("%s: got %v after %d MiB", part, err, sent.Load()>>20)
		}
	}
}

func TestALayerIsReadNoFurtherThanItsSize(t *testing.T) {
	client := oci.New(oci.Options{CacheDir: t.TempDir()})
	for size, want := range map[int64]string{1 << 20: "does not match", -1: "does not match", 512<<20 + 1: "512 MiB"} {
		registry, sent := flooding(t, "/blobs/")
		_, err := client.Blob(t.Context(), registry.Ref(t, "app:v1").Context(), v1.Descriptor{Digest: oci.Sum([]byte("a")), Size: size})
		if err == nil || !strings.Contains(err.Error(), want) || sent.Load() > 32<<20 {
			t.Errorf("size %d: got %v after %d MiB", size, err, sent.Load()>>20)
		}
	}
}

func TestEndlessPagesOfTagsAreCutOff(t *testing.T) {
	for _, tag := range []string{"", `"` + strings.Repeat("v", 1<<20) + `"`} {
		registry := registrytest.New(t, registrytest.Options{})
		var pages atomic.Int64
		registry.SetFault(func(w http.ResponseWriter, req *http.Request) bool {
			if pages.Add(1)*int64(len(tag)+4<<10) < 64<<20 { // so that a failure ends
				w.Header().Set("Link", `</v2/app/tags/list>; rel="next"`)
			}
			_, _ = fmt.Fprintf(w, `{"tags": [%s]}`, tag)
			return true
		})
		if _, err := oci.New(oci.Options{}).Tags(t.Context(), registry.Ref(t, "app:v1").Context()); !errors.Is(err, oci.ErrTooLarge) {
			t.Errorf("got %v after %d pages", err, pages.Load())
		}
	}
}

func TestTroubleOnThisMachineSaysNothingOfTheRegistry(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	seed(t, registry, "app:v1", "a")
	broken := filepath.Join(t.TempDir(), "config.json")
	if err := os.WriteFile(broken, []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect := func(cache, want string) {
		t.Helper()
		_, err := oci.New(oci.Options{CacheDir: cache}).Resolve(t.Context(), registry.Ref(t, "app:v1"))
		if !oci.CannotTell(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	expect(broken, "cannot write to the cache")
	t.Setenv("DOCKER_CONFIG", filepath.Dir(broken))
	expect(t.TempDir(), "cannot read the credentials")
}
