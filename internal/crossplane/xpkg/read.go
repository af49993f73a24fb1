package xpkg

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

const (
	// maxStream is as much as Crossplane reads.
	maxStream = 200 << 20
	// maxUnpacked bounds a layer once it is decompressed.
	maxUnpacked = 2 << 30
)

var errLayerTooLarge = fmt.Errorf("a layer unpacks to more than the limit of %d GiB", maxUnpacked>>30)

// Walk calls visit for each plain file of a layer, until it returns an error or fs.SkipAll. Links are left out.
func Walk(layer v1.Layer, visit func(header *tar.Header, content io.Reader) error) error {
	unpacked, err := layer.Uncompressed()
	if err != nil {
		return err
	}
	defer unpacked.Close()
	limited := &io.LimitedReader{R: unpacked, N: maxUnpacked}
	// A sparse file is larger than what is read of it, so the stated sizes count too.
	for archive, room := tar.NewReader(limited), int64(maxUnpacked); ; {
		header, err := archive.Next()
		switch {
		case limited.N == 0, err == nil && header.Size > room:
			return errLayerTooLarge
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case header.Typeflag != tar.TypeReg:
			continue
		}
		room -= header.Size
		if err := visit(header, archive); errors.Is(err, fs.SkipAll) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// Read returns a package's stream: that of its base layer or, if none is marked, of the uppermost layer that has one.
func Read(image v1.Image) (Stream, error) {
	manifest, err := image.Manifest()
	if err != nil {
		return nil, err
	}
	// Other artifacts, such as a CUE module, have layers that are no tar files.
	candidates := slices.DeleteFunc(slices.Clone(manifest.Layers), func(layer v1.Descriptor) bool { return !layer.MediaType.IsLayer() })
	if i := slices.IndexFunc(manifest.Layers, func(layer v1.Descriptor) bool { return layer.Annotations[layerAnnotation] == baseLayer }); i >= 0 {
		candidates = manifest.Layers[i : i+1]
	}
	for _, candidate := range slices.Backward(candidates) {
		layer, err := image.LayerByDigest(candidate.Digest)
		if err != nil {
			return nil, err
		}
		if stream, err := findStream(layer); stream != nil || err != nil {
			return stream, err
		}
	}
	return nil, fmt.Errorf("it has no %s, so it is not a Crossplane package", StreamFile)
}

func findStream(layer v1.Layer) (stream Stream, err error) {
	err = Walk(layer, func(header *tar.Header, content io.Reader) error {
		if path.Base(header.Name) != StreamFile {
			return nil
		}
		if header.Size > maxStream {
			return fmt.Errorf("its %s is larger than Crossplane's limit of %d MiB", StreamFile, maxStream>>20)
		}
		stream = make(Stream, header.Size)
		if _, err := io.ReadFull(content, stream); err != nil {
			return err
		}
		return fs.SkipAll
	})
	return stream, err
}
