package crds

import (
	"fmt"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

func TestProcessesShareACachedPackage(t *testing.T) {
	if host, cache, ok := registrytest.Racer(); ok {
		library := NewLibrary(oci.New(oci.Options{CacheDir: cache}))
		if found, err := library.FindInPackage(t.Context(), host+"/provider:v1", widget); found == nil || err != nil {
			t.Errorf("got %v, %v", found, err)
		}
		return
	}
	var stream xpkg.Stream
	for i := range 200 {
		stream = fmt.Appendf(stream, "%s\n---\n", definition(fmt.Sprint("Kind", i), 1))
	}
	image, err := append(stream, definition(widget.Kind, 1)...).Image(nil)
	registry := registrytest.New(t, registrytest.Options{})
	if err == nil {
		err = remote.Write(registry.Ref(t, "provider:v1"), image, registry.Direct()...)
	}
	if err != nil {
		t.Fatal(err)
	}
	registry.Race(t, t.TempDir())
}
