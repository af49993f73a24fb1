package artifact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	gomodule "golang.org/x/mod/module"
	"golang.org/x/mod/semver"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/version"
	"github.com/cuegate/cuegate/publish/internal/functionimage"
)

// FunctionRequest says which function a release uses: the one at Ref, or else one built from Binaries.
type FunctionRequest struct {
	// Ref is a repository, with or without a tag or a digest.
	Ref      string
	Binaries []functionimage.Binary
	// Embed builds a function that holds the module, and that no other module shares.
	Embed bool
	// Tag replaces cuegate's version as the tag of a shared function.
	Tag string
	// Range replaces ">=TAG" as the versions that the Configuration accepts.
	Range string
	// Pin makes the Configuration accept nothing but the digest.
	Pin bool
	// Name replaces the name that Crossplane derives.
	Name string
}

type builtFunction struct {
	*artifact
	// name is what Crossplane calls it, and version is the range or digest in dependsOn.
	name, version string
	input         functionimage.Input
}

func (p *Publisher) buildFunction(ctx context.Context, request Request, m *builtModule) (*builtFunction, error) {
	asked := request.Function
	if asked.Name != "" && len(validation.IsDNS1035Label(asked.Name)) > 0 {
		return nil, fmt.Errorf("%q cannot name a Function and its Service: write at most 63 lower-case letters, digits and hyphens, starting with a letter", asked.Name)
	}
	var fn *builtFunction
	var err error
	if asked.Ref != "" {
		fn, err = p.existingFunction(ctx, asked)
	} else {
		fn, err = p.newFunction(ctx, request, m)
	}
	if err != nil {
		return nil, err
	}
	tag := tagOf(fn.ref.String())
	switch {
	case asked.Pin || asked.Embed || asked.Range == fn.digest.String():
		fn.version = fn.digest.String()
	case asked.Range != "" && isVersion(tag) && !inRange(tag, asked.Range):
		return nil, fmt.Errorf("the function's version %s is not in the range %q, so Crossplane would not install it", tag, asked.Range)
	case asked.Range != "":
		fn.version = asked.Range
	case isVersion(tag):
		fn.version = ">=" + digestSuffix.ReplaceAllString(tag, "")
	default:
		p.Progress("notice: %s names no version, so the Configuration pins its digest", fn.ref)
		fn.version = fn.digest.String()
	}
	return fn, nil
}

// installed is the package of the Function object. Crossplane compares it as text with the dependency:
// a digest satisfies no range, and a tag no digest.
func (f *builtFunction) installed() string {
	if f.version == f.digest.String() {
		return f.pinned().Name()
	}
	if tag := tagOf(f.ref.String()); isVersion(tag) {
		return f.ref.Context().Tag(tag).Name()
	}
	return ""
}

func (p *Publisher) newFunction(ctx context.Context, request Request, m *builtModule) (*builtFunction, error) {
	repository := request.Layout.prefix + "/" + SharedFunction
	options := functionimage.Options{Meta: xpkg.Meta{Kind: xpkg.KindFunction, Name: SharedFunction}}
	if request.Function.Embed {
		var err error
		if repository, err = request.Layout.embeddedFunction(); err != nil {
			return nil, err
		}
		options.Modules = append([]*modules.Module{m.root}, m.dependencies...)
		options.Metadata = request.Metadata
	}
	functionName, err := xpkg.FunctionName(repository)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --registry", err)
	}
	repo, err := p.Client.Repository(repository)
	if err != nil {
		return nil, err
	}
	p.willWrite(repo)
	options.InputGroup = functionimage.InputGroup(functionName)
	p.Progress("building %s for %s", path.Base(repository), architectures(request.Function.Binaries))
	runtimes, err := functionimage.Runtimes(request.Function.Binaries)
	if err != nil {
		return nil, err
	}
	images, err := functionimage.Packages(runtimes, options)
	if err != nil {
		return nil, err
	}
	index, err := functionimage.Index(images, options.Metadata)
	if err != nil {
		return nil, err
	}
	fn := &builtFunction{name: functionName}
	if fn.artifact, err = newArtifact("function", repo.Tag(m.root.Version.Version()), index); err != nil {
		return nil, err
	}
	fn.referrers = []oci.Artifact{functionimage.Contract()}
	if !request.Function.Embed {
		if fn.ref, err = ParseTag(p.Client, repository+":"+cmp.Or(request.Function.Tag, sharedTag(version.String(), fn.digest))); err != nil {
			return nil, err
		}
		fn.remedy = fmt.Sprintf("pass --function-ref %s to use that one, or --function-tag to publish this one beside it", fn.ref)
	}
	if err := p.link(ctx, fn.artifact, request.Source); err != nil {
		return nil, err
	}
	fn.input, err = readInput(images[0])
	return fn, err
}

func architectures(binaries []functionimage.Binary) string {
	names := make([]string, len(binaries))
	for i, binary := range binaries {
		names[i] = "linux/" + binary.Architecture
	}
	return strings.Join(names, " and ")
}

// digestSuffix is what sharedTag adds. A range leaves it out: digests have no order, and
// a later build with a lower one would fail every Configuration that shares the function.
var digestSuffix = regexp.MustCompile(`\.g[0-9a-f]{12}$`)

// sharedTag is cuegate's version. Many builds share a version that is not a release's, so there the digest is added.
func sharedTag(version string, digest v1.Hash) string {
	switch canonical := semver.Canonical(version); {
	case canonical == version && !gomodule.IsPseudoVersion(version):
		return version
	case semver.Prerelease(canonical) != "":
		return canonical + ".g" + digest.Hex[:12]
	default:
		return cmp.Or(canonical, "v0.0.0") + "-devel.g" + digest.Hex[:12]
	}
}

func (p *Publisher) existingFunction(ctx context.Context, asked FunctionRequest) (*builtFunction, error) {
	ref, err := p.functionReference(ctx, asked)
	if err != nil {
		return nil, err
	}
	fn := &builtFunction{artifact: &artifact{role: "function", ref: ref, remedy: "it has moved just now, so run this again"}}
	if fn.name, err = xpkg.FunctionName(ref.Context().Name()); err != nil && asked.Name == "" {
		return nil, err
	}
	fn.digest, err = p.Client.Digest(ctx, ref)
	if errors.Is(err, oci.ErrAbsent) {
		return nil, Refuse("the Configuration would depend on a function that does not exist: %w", err)
	} else if err != nil {
		return nil, err
	}
	if tag := tagOf(asked.Ref); isVersion(tag) && strings.Contains(asked.Ref, "@") {
		// Crossplane finds a range's versions by tag, so that is recorded, and it must agree.
		fn.ref = ref.Context().Tag(tag)
		fn.remedy = "its tag and its digest disagree, so give only one of them"
	}
	image, err := p.Client.Image(ctx, fn.pinned())
	if err != nil {
		return nil, err
	}
	if fn.input, err = readInput(image); err != nil {
		return nil, fmt.Errorf("function %s: %w", ref, err)
	}
	return fn, nil
}

// functionReference completes a bare repository with the version that Crossplane would install from it.
func (p *Publisher) functionReference(ctx context.Context, asked FunctionRequest) (name.Reference, error) {
	repo, err := p.Client.Repository(asked.Ref)
	if err != nil {
		return p.Client.Reference(asked.Ref)
	}
	if _, err := v1.NewHash(asked.Range); err == nil {
		return repo.Digest(asked.Range), nil
	}
	tags, err := p.Client.Tags(ctx, repo)
	if err := unless(err, oci.ErrAbsent); err != nil {
		return nil, err
	}
	wanted := cmp.Or(asked.Range, xpkg.AnyVersion)
	best := highestIn(tags, wanted)
	if best == "" {
		return nil, Refuse("%s has no version in the range %q, so Crossplane could not install the Configuration", repo, wanted)
	}
	return repo.Tag(best), nil
}

func readInput(image v1.Image) (functionimage.Input, error) {
	stream, err := xpkg.Read(image)
	if err != nil {
		return functionimage.Input{}, err
	}
	return functionimage.ReadInput(stream)
}
