package modules_test

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

// published pushes the library with the entries that add writes, and returns a function that fetches it.
func published(t *testing.T, moduleFile string, add func(*zip.Writer)) func() (*modules.Module, error) {
	t.Helper()
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	must(must(writer.Create("cue.mod/module.cue")).Write([]byte(moduleFile)))
	add(writer)
	err := writer.Close()
	registry := registrytest.New(t, registrytest.Options{})
	image := must(oci.Artifact{Type: modules.MediaType, Files: []oci.File{{Data: archive.Bytes()}, {Data: []byte(moduleFile)}}}.Image())
	if err := errors.Join(err, remote.Write(registry.Ref(t, "example.com/lib:v0.1.0"), image, registry.Direct()...)); err != nil {
		t.Fatal(err)
	}
	return func() (*modules.Module, error) {
		return modules.New(options(registry, t.TempDir())).Root(t.Context(), "example.com/lib@v0.1.0")
	}
}

func refused(t *testing.T, get func() (*modules.Module, error), want string) {
	t.Helper()
	var err error
	if size := registrytest.Allocated(func() { _, err = get() }); size > 48<<20 {
		t.Errorf("%s: it took %d MiB", want, size>>20)
	}
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %.200v, want %q", err, want)
	}
}

func empty(names ...string) func(*zip.Writer) {
	return func(w *zip.Writer) {
		for _, name := range names {
			must(w.CreateRaw(&zip.FileHeader{Name: name}))
		}
	}
}

func TestNoPathLeavesTheFolder(t *testing.T) {
	for _, name := range []string{
		"../a.cue", "a/../../a.cue", "/a.cue", `..\a.cue`, `a\..\..\a.cue`, `\a.cue`, `C:\a.cue`, "C:/a.cue", "C:a.cue", `\\host\share\a.cue`, "NUL", "CUE.MOD/module.cue",
	} {
		refused(t, published(t, libModule, empty(name)), "not a valid CUE module")
	}
}

func TestALinkIsUnpackedAsAFile(t *testing.T) {
	link := func(w *zip.Writer) {
		header := &zip.FileHeader{Name: "link"}
		header.SetMode(fs.ModeSymlink | 0o777)
		must(must(w.CreateHeader(header)).Write([]byte("..")))
	}
	path := filepath.Join(must(published(t, libModule, link)()).Dir, "link")
	if mode := must(os.Lstat(path)).Mode(); !mode.IsRegular() {
		t.Errorf("it has the mode %v", mode)
	}
	refused(t, published(t, libModule, func(w *zip.Writer) { link(w); empty("link/a.cue")(w) }), "both a file and a directory")
}

func TestBombsAreRefused(t *testing.T) {
	var zeros bytes.Buffer
	compressor := must(flate.NewWriter(&zeros, flate.BestSpeed))
	for range 129 {
		must(compressor.Write(make([]byte, 1<<20)))
	}
	if err := compressor.Close(); err != nil {
		t.Fatal(err)
	}
	claiming := func(size uint64) func(*zip.Writer) {
		return func(w *zip.Writer) {
			header := &zip.FileHeader{Name: "zeros", Method: zip.Deflate, CompressedSize64: uint64(zeros.Len()), UncompressedSize64: size}
			must(must(w.CreateRaw(header)).Write(zeros.Bytes()))
		}
	}
	many := make([]string, 100_000)
	for i := range many {
		many[i] = strconv.Itoa(i)
	}
	refused(t, published(t, libModule, claiming(129<<20)), "limit of 128 MiB")
	refused(t, published(t, libModule, claiming(1)), "not a valid zip file")
	refused(t, published(t, libModule, empty(many...)), "limit of 100000 files")
	refused(t, published(t, libModule, empty(strings.Repeat("A/", 15_000)+"a")), "too deep")
	refused(t, published(t, libModule+strings.Repeat(" ", 256<<10), empty()), "limit of 256 KiB")
}

func TestAnotherModuleIsRefused(t *testing.T) {
	refused(t, published(t, app["cue.mod/module.cue"], empty()), "another module")
}
