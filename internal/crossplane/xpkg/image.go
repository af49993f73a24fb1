package xpkg

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const (
	// StreamFile holds a package's documents.
	StreamFile = "package.yaml"

	layerAnnotation = "io.crossplane.xpkg"
	baseLayer       = "base"
)

// File is a file of a layer.
type File struct {
	Data       []byte
	Executable bool
}

// Layer returns a layer of files, by slash-separated path. It depends on nothing but their names and bytes.
func Layer(files map[string]File) (v1.Layer, error) {
	entries := map[string]*tar.Header{}
	for name, file := range files {
		entries[name] = &tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: 0o644, Size: int64(len(file.Data))}
		if file.Executable {
			entries[name].Mode = 0o755
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			entries[dir+"/"] = &tar.Header{Typeflag: tar.TypeDir, Name: dir + "/", Mode: 0o755}
		}
	}
	return layerOf(entries, files)
}

// TempLayer returns a layer with a /tmp that every user may write to.
func TempLayer() (v1.Layer, error) {
	return layerOf(map[string]*tar.Header{"tmp/": {Typeflag: tar.TypeDir, Name: "tmp/", Mode: 0o1777}}, nil)
}

// layerOf compresses once. Given a plain archive, go-containerregistry would do so on every read.
func layerOf(entries map[string]*tar.Header, files map[string]File) (v1.Layer, error) {
	var buffer bytes.Buffer
	compressed, err := gzip.NewWriterLevel(&buffer, gzip.BestSpeed)
	if err != nil {
		return nil, err
	}
	archive := tar.NewWriter(compressed)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entries[name].ModTime = time.Unix(0, 0)
		if err := archive.WriteHeader(entries[name]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if _, err := archive.Write(files[name].Data); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if err := errors.Join(archive.Close(), compressed.Close()); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(buffer.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer))
}

// Scratch returns an OCI image with no layers, for a Linux architecture.
func Scratch(architecture string, config v1.Config) (v1.Image, error) {
	image := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	return mutate.ConfigFile(image, &v1.ConfigFile{OS: "linux", Architecture: architecture, Config: config, RootFS: v1.RootFS{Type: "layers"}})
}

// AddTo makes an image a package, by adding the stream as its last layer.
func (s Stream) AddTo(image v1.Image) (v1.Image, error) {
	layer, err := Layer(map[string]File{StreamFile: {Data: s}})
	if err != nil {
		return nil, err
	}
	return Append(image, map[string]string{layerAnnotation: baseLayer}, layer)
}

// Append adds layers to an image, in the media type that its kind of manifest needs.
func Append(image v1.Image, annotations map[string]string, layers ...v1.Layer) (v1.Image, error) {
	kind, err := image.MediaType()
	if err != nil {
		return nil, err
	}
	additions := make([]mutate.Addendum, len(layers))
	for i, layer := range layers {
		additions[i] = mutate.Addendum{Layer: layer, Annotations: annotations}
		if kind == types.DockerManifestSchema2 {
			additions[i].MediaType = types.DockerLayer
		}
	}
	return mutate.Append(image, additions...)
}

// Image returns a package that holds only the stream, as a Configuration does.
// The metadata become both its labels and its manifest's annotations, since registries read either.
func (s Stream) Image(metadata map[string]string) (v1.Image, error) {
	image, err := Scratch("amd64", v1.Config{Labels: metadata})
	if err != nil {
		return nil, err
	}
	if image, err = s.AddTo(image); err != nil || len(metadata) == 0 {
		return image, err
	}
	return mutate.Annotations(image, metadata).(v1.Image), nil
}
