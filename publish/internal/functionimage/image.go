// Package functionimage builds the composition function's image, which is also its Crossplane package.
package functionimage

import (
	"encoding/pem"
	"errors"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

const (
	program   = "cuegate-function"
	rootsFile = "etc/ssl/certs/ca-certificates.crt"
	// user is numeric, so that the kubelet can tell that it is not root.
	user = "65532:65532"
	// embeddedAnnotation marks the layer of embedded modules.
	embeddedAnnotation = "cuegate.dev/embedded"
)

// Options say what goes into the package, beside the program.
type Options struct {
	// Meta is its crossplane.yaml, of kind xpkg.KindFunction.
	Meta xpkg.Meta
	// InputGroup is the API group of the input's CRD; see InputGroup. The default is cuefn's.
	InputGroup string
	// Modules are embedded: a module and its dependencies.
	Modules []*modules.Module
	// Metadata become labels and annotations.
	Metadata map[string]string
}

// Runtimes returns an image that runs each binary.
func Runtimes(binaries []Binary) ([]v1.Image, error) {
	images := make([]v1.Image, len(binaries))
	for i, binary := range binaries {
		base, err := xpkg.Scratch(binary.Architecture, v1.Config{})
		if err != nil {
			return nil, err
		}
		if images[i], err = binary.Onto(base); err != nil {
			return nil, err
		}
	}
	return images, nil
}

// Onto adds the binary, CA roots and a /tmp to an image, and makes it run the binary.
func (b Binary) Onto(base v1.Image) (v1.Image, error) {
	temp, tempErr := xpkg.TempLayer()
	roots, rootsErr := xpkg.Layer(map[string]xpkg.File{rootsFile: {Data: caRoots()}})
	binary, binaryErr := xpkg.Layer(map[string]xpkg.File{program: {Data: b.data, Executable: true}})
	if err := errors.Join(tempErr, rootsErr, binaryErr); err != nil {
		return nil, err
	}
	image, err := xpkg.Append(base, nil, temp, roots, binary)
	if err != nil {
		return nil, err
	}
	return configure(image, func(config *v1.Config) {
		config.Entrypoint = []string{"/" + program}
		config.Cmd = nil
		config.User = user
		config.ExposedPorts = map[string]struct{}{"9443/tcp": {}}
	})
}

// caRoots leaves out the roots that are trusted only up to a date, which a PEM file cannot say.
func caRoots() []byte {
	var roots []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return roots
}

func configure(image v1.Image, change func(*v1.Config)) (v1.Image, error) {
	file, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	config := file.Config.DeepCopy()
	change(config)
	return mutate.Config(image, *config)
}

// Packages makes a Function package of each runtime image.
func Packages(runtimes []v1.Image, options Options) ([]v1.Image, error) {
	stream, err := options.stream()
	if err != nil {
		return nil, err
	}
	images := make([]v1.Image, len(runtimes))
	for i, image := range runtimes {
		if image, err = embed(image, options.Modules); err != nil {
			return nil, err
		}
		image, err = configure(image, func(config *v1.Config) {
			// A runtime's arguments replace the command, so all that must stay goes into the entry point.
			config.Entrypoint = append(config.Entrypoint, config.Cmd...)
			config.Cmd = nil
			if len(options.Metadata) > 0 {
				config.Labels = options.Metadata
			}
		})
		if err != nil {
			return nil, err
		}
		if images[i], err = stream.AddTo(image); err != nil {
			return nil, err
		}
	}
	return images, nil
}

// Index joins the packages of several architectures. Crossplane reads linux/amd64 from an index and fails
// without it, so a single package of another architecture stays as it is.
func Index(images []v1.Image, annotations map[string]string) (oci.Content, error) {
	index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
	var platforms []string
	for _, image := range images {
		config, err := image.ConfigFile()
		if err != nil {
			return nil, err
		}
		platform := v1.Platform{OS: config.OS, Architecture: config.Architecture, Variant: config.Variant}
		if slices.Contains(platforms, platform.String()) {
			return nil, errors.New("two images are for " + platform.String())
		}
		platforms = append(platforms, platform.String())
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &platform}})
	}
	switch {
	case slices.Contains(platforms, "linux/amd64") && len(annotations) > 0:
		return mutate.Annotations(index, annotations).(v1.ImageIndex), nil
	case slices.Contains(platforms, "linux/amd64"):
		return index, nil
	case len(images) == 1:
		return images[0], nil
	}
	return nil, errors.New("a function of several architectures needs linux/amd64 among them, which is the one that Crossplane reads")
}
