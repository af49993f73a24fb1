package functionimage

import (
	"archive/tar"
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
)

// unembed unpacks a layer with one entry, and demands that nothing is written.
func unembed(t *testing.T, header tar.Header) error {
	t.Helper()
	var archive bytes.Buffer
	if err := tar.NewWriter(&archive).WriteHeader(&header); err != nil {
		t.Fatal(err)
	}
	layer, dir := static.NewLayer(archive.Bytes(), types.OCIUncompressedLayer), t.TempDir()
	_, err := Unembed(must(xpkg.Append(empty.Image, map[string]string{embeddedAnnotation: "any"}, layer)), dir+"/inner")
	if written := must(os.ReadDir(dir)); len(written) > 0 {
		t.Errorf("%s: wrote %v", header.Name, written)
	}
	return err
}

func TestUnembedStaysInItsFolder(t *testing.T) {
	for _, name := range []string{"../a", "a/../../a", "/a", `..\a`, `a\..\..\a`, `C:\a`, "C:/a", "C:a", `\\host\share\a`} {
		if err := unembed(t, tar.Header{Name: name}); err == nil || !strings.Contains(err.Error(), "embedded file") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	for _, kind := range []byte{tar.TypeSymlink, tar.TypeLink} {
		if err := unembed(t, tar.Header{Typeflag: kind, Name: "link", Linkname: ".."}); err != nil {
			t.Error(err)
		}
	}
}

func TestUnembedRefusesABomb(t *testing.T) {
	if err := unembed(t, tar.Header{Name: "zeros", Size: 2<<30 + 1}); err == nil || !strings.Contains(err.Error(), "limit of 2 GiB") {
		t.Errorf("got %v", err)
	}
}
