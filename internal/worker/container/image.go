package container

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/worker/container/relay"
)

const (
	// repository holds the loaded images in the engine's store. Each is tagged with its own ID.
	repository = "localhost/cuegate-function"
	relayFile  = "cuegate-relay"
	// port is where every function listens.
	port = 9443
)

// load puts an image into the engine unless it is there, and returns its name. The engine itself asks
// no registry, so cuegate's logins, its cache and --offline apply.
func (e engine) load(ctx context.Context, registry *oci.Client, reference string) (string, error) {
	ref, err := registry.Reference(reference)
	if err != nil {
		return "", err
	}
	original, err := registry.ImageFor(ctx, ref, runtime.GOARCH)
	if err != nil {
		return "", err
	}
	image, err := withRelay(original)
	if err != nil {
		return "", fmt.Errorf("%s cannot be run: %w", ref.Context(), err)
	}
	id, err := image.ConfigName()
	if err != nil {
		return "", err
	}
	tag, err := name.NewTag(repository + ":" + id.Hex)
	if err != nil {
		return "", err
	}
	if e.ask(ctx, "image", "inspect", tag.String()) == nil {
		return tag.String(), nil
	}

	archive, writer := io.Pipe()
	written := make(chan error, 1)
	go func() {
		written <- tarball.Write(tag, image, writer)
		_ = writer.Close()
	}()
	err = e.feed(ctx, archive, "load", "--quiet")
	_ = archive.Close()
	// A download that fails also fails the engine, and says more.
	if cause := <-written; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		return "", cause
	}
	return tag.String(), err
}

// withRelay returns the image with the relay in front of its command. Of its settings, only the folder
// to start in is kept: a volume would be writable, and a health check would run beside the function.
func withRelay(image v1.Image) (v1.Image, error) {
	file, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	// The flag replaces the image's arguments, as it does for `crossplane render`.
	command := file.Config.Entrypoint
	if len(command) == 0 {
		command = file.Config.Cmd
	}
	if len(command) == 0 {
		return nil, errors.New("its image has no entry point")
	}
	function := relay.Function{
		Command: slices.Concat(command, []string{"--insecure"}),
		Env:     slices.Concat(file.Config.Env, []string{"HOME=/tmp"}),
		Port:    port,
	}
	program, err := relay.Build(file.Architecture, function)
	if err != nil {
		return nil, err
	}
	layer, err := layerOf(program)
	if err != nil {
		return nil, err
	}
	if image, err = mutate.AppendLayers(image, layer); err != nil {
		return nil, err
	}
	return mutate.Config(image, v1.Config{Entrypoint: []string{"/" + relayFile}, WorkingDir: cmp.Or(file.Config.WorkingDir, "/")})
}

func layerOf(program []byte) (v1.Layer, error) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	if err := writer.WriteHeader(&tar.Header{Name: relayFile, Mode: 0o555, Size: int64(len(program))}); err != nil {
		return nil, err
	}
	if _, err := writer.Write(program); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	return tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil })
}
