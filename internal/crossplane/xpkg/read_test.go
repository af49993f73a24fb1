package xpkg

import (
	"archive/tar"
	"bytes"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

func TestABombIsRefusedUnread(t *testing.T) {
	for want, header := range map[string]tar.Header{
		"limit of 200 MiB": {Name: StreamFile, Size: 200<<20 + 1},
		"limit of 2 GiB":   {Name: "zeros", Size: 2<<30 + 1},
	} {
		// The content is missing, so an attempt to read it gives another error.
		var archive bytes.Buffer
		if err := tar.NewWriter(&archive).WriteHeader(&header); err != nil {
			t.Fatal(err)
		}
		for _, annotations := range []map[string]string{nil, {layerAnnotation: baseLayer}} {
			image, err := Append(empty.Image, annotations, static.NewLayer(archive.Bytes(), types.OCIUncompressedLayer))
			if err == nil {
				_, err = Read(image)
			}
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func TestWithNoBaseLayerTheUppermostStreamCounts(t *testing.T) {
	var layers []v1.Layer
	for _, file := range [][2]string{{StreamFile, "lower"}, {StreamFile, "upper"}, {"program", ""}} {
		layer, err := Layer(map[string]File{file[0]: {Data: []byte(file[1])}})
		if err != nil {
			t.Fatal(err)
		}
		layers = append(layers, layer)
	}
	image, err := Append(empty.Image, nil, layers...)
	if err != nil {
		t.Fatal(err)
	}
	if stream, err := Read(image); string(stream) != "upper" || err != nil {
		t.Errorf("got %q, %v", stream, err)
	}
}

func TestAnotherKindOfArtifactIsNoPackage(t *testing.T) {
	image, err := mutate.AppendLayers(empty.Image, static.NewLayer([]byte("PK"), "application/zip"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Read(image); err == nil || !strings.Contains(err.Error(), "not a Crossplane package") {
		t.Errorf("got %v", err)
	}
}
