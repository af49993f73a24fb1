package releasetest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

// PushProvider pushes the YAML files of a folder as a package. It has no program, and none is run.
func PushProvider(t testing.TB, registry *registrytest.Registry, dir, path string) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, "*.yaml"))
	var stream xpkg.Stream
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		stream = fmt.Appendf(stream, "---\n%s", data)
	}
	image, err := stream.Image(nil)
	if err == nil {
		err = remote.Write(registry.Ref(t, path), image, registry.Direct()...)
	}
	if err != nil {
		t.Fatal(err)
	}
}
