package imagecontract

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

const (
	first  = "requires: {secrets: [{name: first}]}\n"
	second = "requires: {secrets: [{name: second}]}\n"
)

// site is a registry with one image.
type site struct {
	*registrytest.Registry
	t       *testing.T
	client  *oci.Client
	image   name.Reference
	subject *v1.Descriptor
}

func onBothRegistries(t *testing.T, test func(*testing.T, *site)) {
	for kind, referrers := range map[string]bool{"referrers API": true, "fallback tag": false} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := &site{Registry: registrytest.New(t, registrytest.Options{Referrers: referrers}), t: t}
			s.client, s.image = oci.New(oci.Options{CacheDir: t.TempDir(), Attempts: 1}), s.Ref(t, "operator:v1")
			image := must(random.Image(8, 1))
			s.subject = must(partial.Descriptor(image))
			must(0, remote.Write(s.image, image, s.Direct()...))
			test(t, s)
		})
	}
}

func (s *site) push(text string) (name.Digest, error) {
	file := filepath.Join(s.t.TempDir(), "contract.yaml")
	must(0, os.WriteFile(file, []byte(text), 0o600))
	return Push(s.t.Context(), s.client, s.image, file)
}

// plant attaches an artifact as other tools do: typed by its config alone, and unchecked.
func (s *site) plant(text, mediaType, created string) {
	image := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), "application/vnd.fluxlint.contract.v1+yaml")
	image = must(mutate.AppendLayers(image, static.NewLayer([]byte(text), types.MediaType(mediaType))))
	image = mutate.Annotations(image, map[string]string{createdAnnotation: created}).(v1.Image)
	image = mutate.Subject(image, *s.subject).(v1.Image)
	must(0, remote.Write(s.image.Context().Digest(must(image.Digest()).String()), image, s.Direct()...))
}

func (s *site) pulls(want string) {
	s.t.Helper()
	if got, err := Pull(s.t.Context(), s.client, s.image); err != nil || string(got) != want {
		s.t.Errorf("pulled %q, %v, want %q", got, err, want)
	}
}

func TestPushWritesTheFormat(t *testing.T) {
	onBothRegistries(t, func(t *testing.T, s *site) {
		s.pulls("")
		ref := must(s.push("\ufeff" + strings.ReplaceAll(first, "\n", "\r\n")))
		s.pulls(first)
		m := must(must(remote.Image(ref, s.Direct()...)).Manifest())
		_, err := time.Parse("2006-01-02T15:04:05.000000000Z", m.Annotations["org.opencontainers.image.created"])
		if err != nil || m.Config.MediaType != "application/vnd.fluxlint.contract.v1+yaml" || m.Subject.Digest != s.subject.Digest ||
			len(m.Layers) != 1 || m.Layers[0].MediaType != "application/vnd.fluxlint.contract.layer.v1+yaml" ||
			m.Annotations["org.opencontainers.image.title"] != "fluxlint-contract.yaml" {
			t.Errorf("the manifest is %+v", m)
		}
		if got := must(remote.Head(s.image, s.Direct()...)).Digest; got != s.subject.Digest {
			t.Errorf("the image's digest changed to %s", got)
		}
		if again := must(s.push(first)); again != ref {
			t.Errorf("the same contract was attached again, as %s", again)
		}
	})
}

func TestNewestWins(t *testing.T) {
	onBothRegistries(t, func(t *testing.T, s *site) {
		s.plant(second, layerType, "2999-01-01T00:00:00.000000000Z")
		s.plant("broken", layerType, "2020-01-01T00:00:00.000000000Z")
		s.plant(first, layerType, "")
		s.pulls(second)
		// Even where this machine's clock is behind the other's.
		for _, text := range []string{first, second, first} {
			must(s.push(text))
			s.pulls(text)
		}
		s.plant(second, layerType, "later")
		if _, err := s.push(first); err == nil {
			t.Error("a contract that no reader would choose was pushed in silence")
		}
	})
}

func TestUnusableContractsNameTheImageAndCanBeMended(t *testing.T) {
	for want, planted := range map[string][2]string{
		"unknown field":      {"requires: {secret: []}", layerType},
		"is empty":           {"", layerType},
		"limit is 1 MiB":     {"#" + strings.Repeat("x", maxSize), layerType},
		"expected one layer": {first, "text/plain"},
	} {
		onBothRegistries(t, func(t *testing.T, s *site) {
			s.plant(planted[0], planted[1], "2020-01-01T00:00:00.000000000Z")
			for range 2 {
				_, err := Cached(t.Context(), s.client, s.image)
				if !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), s.image.String()) {
					t.Errorf("got %v, want %q", err, want)
				}
			}
			must(s.push(first))
			s.pulls(first)
		})
	}
}

func TestNoFailureReadsAsNoContract(t *testing.T) {
	onBothRegistries(t, func(t *testing.T, s *site) {
		must(s.push(first))
		for _, status := range []int{http.StatusForbidden, http.StatusServiceUnavailable} {
			for n := 0; ; n++ {
				s.SetFault(registrytest.After(n, registrytest.Status(status)))
				data, err := Pull(t.Context(), oci.New(oci.Options{CacheDir: t.TempDir(), Attempts: 1}), s.image)
				if err == nil && string(data) == first {
					break
				}
				if err == nil || !strings.Contains(err.Error(), s.image.String()) {
					t.Fatalf("%d at request %d: got %q, %v", status, n, data, err)
				}
			}
		}
	})
}
