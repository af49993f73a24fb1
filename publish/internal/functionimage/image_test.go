package functionimage

import (
	"archive/tar"
	"crypto/x509"
	"debug/elf"
	"io"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func packages(options Options, paths ...string) []v1.Image {
	options.Meta = xpkg.Meta{Kind: xpkg.KindFunction, Name: "function"}
	return must(Packages(must(Runtimes(must(Read(paths...)))), options))
}

func TestImage(t *testing.T) {
	amd64, arm64 := releasetest.ELF(t, elf.EM_X86_64), releasetest.ELF(t, elf.EM_AARCH64)
	images := packages(Options{InputGroup: InputGroup("org-function")}, arm64, amd64)
	index := must(Index(images, nil)).(v1.ImageIndex)
	written := must(layout.Write(t.TempDir(), index))
	if err := validate.Index(must(written.ImageIndex())); err != nil {
		t.Error(err)
	}
	var platforms []string
	for _, child := range must(index.IndexManifest()).Manifests {
		platforms = append(platforms, child.Platform.String())
	}
	if diff := cmp.Diff([]string{"linux/amd64", "linux/arm64"}, platforms); diff != "" {
		t.Error(diff)
	}
	if again := must(Index(packages(Options{InputGroup: InputGroup("org-function")}, amd64, arm64), nil)); must(again.Digest()) != must(index.Digest()) {
		t.Error("the order of the binaries changes the digest")
	}

	config := must(images[0].ConfigFile()).Config
	if config.User != "65532:65532" || !cmp.Equal(config.Entrypoint, []string{"/cuegate-function"}) || len(config.Cmd) > 0 {
		t.Errorf("the image runs %v %v as %q", config.Entrypoint, config.Cmd, config.User)
	}
	modes, roots := map[string]int64{}, x509.NewCertPool()
	archive := tar.NewReader(mutate.Extract(images[0]))
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		modes[strings.TrimSuffix(header.Name, "/")] = header.Mode
		if header.Name == rootsFile && !roots.AppendCertsFromPEM(must(io.ReadAll(archive))) {
			t.Error("the image has no CA roots")
		}
	}
	want := map[string]int64{
		"cuegate-function": 0o755, "package.yaml": 0o644, "tmp": 0o1777,
		"etc": 0o755, "etc/ssl": 0o755, "etc/ssl/certs": 0o755, "etc/ssl/certs/ca-certificates.crt": 0o644,
	}
	if diff := cmp.Diff(want, modes); diff != "" {
		t.Error(diff)
	}
	if input := must(ReadInput(must(xpkg.Read(images[0])))); input != (Input{"org-function.cuefn.meigma.io/v1beta1", true}) {
		t.Errorf("its input is %+v", input)
	}
}

func TestWithoutAMD64ThereIsNoIndex(t *testing.T) {
	if _, ok := must(Index(packages(Options{}, releasetest.ELF(t, elf.EM_AARCH64)), nil)).(v1.Image); !ok {
		t.Error("Crossplane would look for linux/amd64 in this index, and fail")
	}
}

func TestUnfitBinary(t *testing.T) {
	amd64 := releasetest.ELF(t, elf.EM_X86_64)
	for want, paths := range map[string][]string{
		"not a Linux program": {filepath.Join(releasetest.Write(t, releasetest.Files{"f": "#!/bin/sh\n"}), "f")},
		"linked dynamically":  {releasetest.ELF(t, elf.EM_X86_64, elf.PT_INTERP)},
		"for EM_S390":         {releasetest.ELF(t, elf.EM_S390)},
		"both for amd64":      {amd64, amd64},
	} {
		if _, err := Read(paths...); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), paths[0]) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBeside(t *testing.T) {
	dir := releasetest.Write(t, releasetest.Files{"cuegate-function": "", "cuegate-function-linux-arm64": ""})
	if diff := cmp.Diff([]string{filepath.Join(dir, "cuegate-function-linux-arm64")}, must(Beside(dir))); diff != "" {
		t.Error(diff)
	}
	if _, err := Beside(t.TempDir()); err == nil || !strings.Contains(err.Error(), "--function-ref") {
		t.Errorf("with no binary: %v", err)
	}
}

func TestTheCRDHasTheFieldsOfInput(t *testing.T) {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.UnmarshalStrict([]byte(InputCRD), &crd); err != nil {
		t.Fatal(err)
	}
	want := []string{"metadata"}
	for field := range reflect.TypeFor[function.Input]().Fields() {
		want = append(want, strings.TrimSuffix(field.Tag.Get("json"), ",omitempty"))
	}
	slices.Sort(want)
	version := crd.Spec.Versions[0]
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(version.Schema.OpenAPIV3Schema.Properties))); diff != "" {
		t.Error(diff)
	}
	if apiVersion := crd.Spec.Group + "/" + version.Name; apiVersion != function.InputAPIVersion {
		t.Errorf("the CRD serves %s", apiVersion)
	}
}
