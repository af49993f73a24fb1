package external

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/cuegate/cuegate/internal/crossplane/fnclient"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

// Access says which functions may be run, and reaches them.
type Access struct {
	Ctx context.Context
	// Images holds the globs of the images that are allowed.
	Images []string
	// Builtins sends the steps that could be evaluated in process to their functions too.
	Builtins bool
	// FromBase says that Images are those of a change's base.
	FromBase bool
	Registry *oci.Client
	Call     fnclient.Caller
}

// Function is what a repository says of an installed function.
type Function struct {
	// Package is the image's reference. Range, for one without a tag, holds the versions that will do.
	Package, Range string
	// Development is the gRPC target of a function that someone runs already, or "".
	Development string
}

// The annotations of a Function that the Crossplane CLI reads.
const (
	runtimeAnnotation = "render.crossplane.io/runtime"
	targetAnnotation  = "render.crossplane.io/runtime-development-target"
)

// DevelopmentTarget returns where a Function's annotations say that it runs, or "".
func DevelopmentTarget(annotations map[string]any) string {
	if annotations[runtimeAnnotation] != "Development" {
		return ""
	}
	if target, _ := annotations[targetAnnotation].(string); target != "" {
		return target
	}
	return "localhost:9443"
}

// loopbackAddress turns a gRPC target into an address. It asks no name server, and a repository cannot
// have its objects sent to another machine.
func loopbackAddress(target string) (string, error) {
	text := target
	for _, scheme := range []string{"dns:///", "passthrough:///", "dns:", "ipv4:", "ipv6:"} {
		text = strings.TrimPrefix(text, scheme)
	}
	if port, isLocal := strings.CutPrefix(text, "localhost:"); isLocal {
		text = "127.0.0.1:" + port
	}
	address, err := netip.ParseAddrPort(text)
	if err != nil || !address.Addr().IsLoopback() {
		return "", fmt.Errorf("its development target %q is not a loopback address with a port", target)
	}
	return address.String(), nil
}

// Repository returns the package without its tag and its digest.
func (f Function) Repository() string {
	repository, _ := f.split()
	return repository
}

// split returns the repository, and what chooses the image there: a digest, else a tag, else the range.
func (f Function) split() (repository, version string) {
	repository, digest, hasDigest := strings.Cut(f.Package, "@")
	version = f.Range
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		version = repository[colon+1:]
		repository = repository[:colon]
	}
	if hasDigest {
		version = digest
	}
	return repository, version
}

// Allows reports whether a glob matches the function's repository, alone or with its tag or its digest.
// A tag in front of a digest does not count, since the digest alone chooses the image.
func (a *Access) Allows(f Function) bool {
	repository, version := f.split()
	if repository == "" || repository != path.Clean(repository) {
		return false
	}
	exact := repository + ":" + version
	if strings.Contains(version, ":") { // only a digest does
		exact = repository + "@" + version
	}
	return slices.ContainsFunc(a.Images, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, repository) || doublestar.MatchUnvalidated(glob, exact)
	})
}

// resolve returns REPOSITORY@DIGEST. The answer is read from the download cache, which makes it a part
// of what a cached result depends on.
func (a *Access) resolve(f Function) (string, error) {
	name, version := f.split()
	repository, err := a.Registry.Repository(name)
	if err != nil {
		return "", err
	}
	if version == "" {
		return "", errors.New("its package has no tag or digest")
	}
	digest, err := a.Registry.ResolveVersion(a.Ctx, repository, version)
	return digest.String(), err
}

// plainRepository matches what means the same as a glob, in YAML and in a shell.
var plainRepository = regexp.MustCompile(`^\w[\w.:/-]*$`)

// HowToAllow says what to write for a function to be run.
func (a *Access) HowToAllow(f Function) string {
	if !plainRepository.MatchString(f.Repository()) {
		return "to run it in a container, add its Function to the repository, and allow that package under functions.images in .cuegate.yaml"
	}
	file := ".cuegate.yaml"
	if a.FromBase {
		file = "the base branch's .cuegate.yaml"
	}
	return fmt.Sprintf("to run it in a container, add `functions: {images: [%[1]q]}` to %[2]s, or pass --allow-function %[1]s", f.Repository(), file)
}
