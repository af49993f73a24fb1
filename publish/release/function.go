package release

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/publish"
	"github.com/cuegate/cuegate/publish/internal/artifact"
	"github.com/cuegate/cuegate/publish/internal/functionimage"
)

// FunctionOptions say how to publish the function on its own.
type FunctionOptions struct {
	// Package is the reference to push to, and Output the .xpkg file to write instead.
	Package, Output string
	// Binaries default to those beside this program.
	Binaries []string
	// Bases are images, as tarballs or references, to make packages of. One with no program is given ours.
	Bases  []string
	Meta   xpkg.Meta
	Client oci.Options
	DryRun bool
	Log    io.Writer
}

// PublishFunction builds the function's package, and pushes or writes it. A file has no Ref.
func PublishFunction(ctx context.Context, options FunctionOptions) (publish.Artifact, error) {
	publisher := newPublisher(options.Client, options.Log, options.DryRun)
	var tag name.Tag
	var err error
	if options.Output == "" {
		if tag, err = artifact.ParseTag(publisher.Client, options.Package); err != nil {
			return publish.Artifact{}, err
		}
	}
	runtimes, ours, err := options.runtimes(ctx, publisher.Client)
	if err != nil {
		return publish.Artifact{}, err
	}
	options.Meta.Kind = xpkg.KindFunction
	images, err := functionimage.Packages(runtimes, functionimage.Options{Meta: options.Meta})
	if err != nil {
		return publish.Artifact{}, err
	}
	if options.Output != "" {
		return options.write(images)
	}
	index, err := functionimage.Index(images, nil)
	if err != nil {
		return publish.Artifact{}, err
	}
	if !ours {
		return publisher.PushFunction(ctx, tag, index)
	}
	return publisher.PushFunction(ctx, tag, index, functionimage.Contract())
}

// runtimes also reports whether each runs our program, and none one that its base brought.
func (o FunctionOptions) runtimes(ctx context.Context, client *oci.Client) (images []v1.Image, ours bool, err error) {
	if len(o.Bases) == 0 {
		binaries, err := readBinaries(o.Binaries)
		if err != nil {
			return nil, false, err
		}
		images, err = functionimage.Runtimes(binaries)
		return images, true, err
	}
	images = make([]v1.Image, len(o.Bases))
	ours = true
	for i, base := range o.Bases {
		image, err := readBase(ctx, client, base)
		if err == nil {
			images[i], err = o.withProgram(image)
		}
		if err != nil {
			return nil, false, fmt.Errorf("runtime image %s: %w", base, err)
		}
		ours = ours && images[i] != image
	}
	return images, ours, nil
}

func readBase(ctx context.Context, client *oci.Client, base string) (v1.Image, error) {
	if source.Exists(base) {
		return tarball.ImageFromPath(base, nil)
	}
	ref, err := client.Reference(base)
	if err != nil {
		return nil, errors.New("there is no such file, and it is not an OCI reference")
	}
	digest, err := client.Digest(ctx, ref)
	if err != nil {
		return nil, err
	}
	return client.Image(ctx, ref.Context().Digest(digest.String()))
}

func (o FunctionOptions) withProgram(image v1.Image) (v1.Image, error) {
	file, err := image.ConfigFile()
	if err != nil || len(o.Binaries) == 0 && len(file.Config.Entrypoint)+len(file.Config.Cmd) > 0 {
		return image, err
	}
	binaries, err := readBinaries(o.Binaries)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(binaries, func(b functionimage.Binary) bool { return b.Architecture == file.Architecture })
	if i < 0 {
		return nil, fmt.Errorf("it is for %q, and no binary of the function is", file.Architecture)
	}
	return binaries[i].Onto(image)
}

func (o FunctionOptions) write(images []v1.Image) (publish.Artifact, error) {
	if len(images) != 1 {
		return publish.Artifact{}, fmt.Errorf("a file holds one architecture, and there are %d: give one --function-binary or --runtime-image", len(images))
	}
	digest, err := images[0].Digest()
	if err != nil || o.DryRun {
		return publish.Artifact{Digest: digest.String()}, err
	}
	var file bytes.Buffer
	if err := tarball.Write(nil, images[0], &file); err != nil {
		return publish.Artifact{}, err
	}
	return publish.Artifact{Digest: digest.String()}, source.WriteFile(o.Output, file.Bytes())
}

// readBinaries reads the function's binaries at the paths or, with none, those beside this program.
func readBinaries(paths []string) ([]functionimage.Binary, error) {
	if len(paths) > 0 {
		return functionimage.Read(paths...)
	}
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err == nil {
		paths, err = functionimage.Beside(filepath.Dir(program))
	}
	if err != nil {
		return nil, err
	}
	return functionimage.Read(paths...)
}
