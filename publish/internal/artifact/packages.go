package artifact

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"golang.org/x/mod/semver"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/cue/definition"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/publish/internal/modpack"
)

// packages returns the providers and Configurations that a release depends on: those that the module declares,
// and those of the APIs beside it that it nests.
func (p *Publisher) packages(ctx context.Context, request Request, requires contract.Requires) ([]xpkg.Dependency, error) {
	var packages []xpkg.Dependency
	for _, declared := range xpkg.DeclaredIn(requires) {
		packages = append(packages, declared.Dependency)
	}
	if guessed := request.Dependencies.Guessed; len(guessed) > 0 {
		p.Progress("warning: no CRD was found for %s, so the activation policy may misspell the plural", modpack.Listing(guessed))
	}
	for _, dir := range request.Dependencies.Nested {
		nested, err := p.nested(ctx, request.Layout, dir, packages)
		if err != nil {
			return nil, err
		}
		packages = append(packages, nested...)
	}
	return packages, nil
}

// nested returns the dependency on the API in a folder, or nothing if a declared one stands for it.
func (p *Publisher) nested(ctx context.Context, own *Layout, dir string, declared []xpkg.Dependency) ([]xpkg.Dependency, error) {
	api, err := p.definitionIn(dir)
	if err != nil {
		return nil, err
	}
	modulePath, err := modpack.PathOf(dir)
	if err != nil {
		return nil, err
	}
	if own.registry == "" {
		return nil, Refuse("the module nests %s, whose Configuration cannot be found without --registry: %s", api.API.Kind, declareInstead)
	}
	repository, err := p.Client.Repository(own.configurationOf(modulePath))
	if err != nil {
		return nil, err
	}
	dependency := xpkg.Dependency{Kind: xpkg.KindConfiguration, Package: repository.Name()}
	if versionIn(declared, dependency.Package) != "" {
		return nil, nil
	}
	// A published version never changes, whatever has been released beside it since.
	published, err := p.dependenciesOf(ctx, own.Configuration)
	if err != nil {
		return nil, err
	}
	dependency.Version = versionIn(published, dependency.Package)
	if dependency.Version == "" {
		dependency.Version, err = p.rangeFor(ctx, repository, api)
	}
	return []xpkg.Dependency{dependency}, err
}

const declareInstead = "add its package and version to #Requires.configurations"

func versionIn(dependencies []xpkg.Dependency, repository string) string {
	for _, dependency := range dependencies {
		if dependency.Package == repository {
			return dependency.Version
		}
	}
	return ""
}

// definitionIn returns the XRD of a module in the work tree.
func (p *Publisher) definitionIn(dir string) (*xrd.Definition, error) {
	loaded, err := engine.Load(dir, engine.Options{Registry: modules.Registry(modules.Options{Client: p.Client})})
	if err != nil {
		return nil, err
	}
	derived, _ := definition.FromModule(loaded.Value(), loaded.Owns)
	if derived == nil {
		return nil, Refuse("the nested module in %s gives no XRD", dir)
	}
	return derived, nil
}

// dependenciesOf returns the dependsOn of a published Configuration, or nothing if there is none.
func (p *Publisher) dependenciesOf(ctx context.Context, tag name.Tag) ([]xpkg.Dependency, error) {
	stream, err := p.packageAt(ctx, tag)
	if stream == nil {
		return nil, err
	}
	var meta xpkg.MetaDocument
	err = stream.Decode(xpkg.KindConfiguration, &meta)
	return meta.Dependencies(), err
}

// packageAt reads a published package. It is nil if the tag does not exist.
func (p *Publisher) packageAt(ctx context.Context, tag name.Tag) (xpkg.Stream, error) {
	digest, found, err := p.digestOf(ctx, tag)
	if !found {
		return nil, err
	}
	return readPackage(ctx, p.Client, tag.Context().Digest(digest.String()))
}

func readPackage(ctx context.Context, client *oci.Client, ref name.Digest) (xpkg.Stream, error) {
	image, err := client.Image(ctx, ref)
	if err != nil {
		return nil, err
	}
	stream, err := xpkg.Read(image)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ref, err)
	}
	return stream, nil
}

// maxCandidates bounds the releases of a nested API that are fetched.
const maxCandidates = 20

// rangeFor returns the versions of a nested API that may be installed: from the newest release that has the XRD
// which the check saw, up to the next one that may break it.
func (p *Publisher) rangeFor(ctx context.Context, repository name.Repository, api *xrd.Definition) (string, error) {
	tags, err := p.tagsOf(ctx, repository)
	if err != nil {
		return "", fmt.Errorf("cannot list the releases of the nested %s: %w", api.API.Kind, err)
	}
	if p.blind {
		return xpkg.AnyVersion, nil
	}
	tags = slices.DeleteFunc(tags, func(tag string) bool { return semver.Canonical(tag) != tag })
	slices.SortFunc(tags, releasesFirst)
	if len(tags) == 0 {
		return "", Refuse("the module nests %s, which has no release at %s: publish that first, or %s", api.API.Kind, repository, declareInstead)
	}
	var reason string
	for _, tag := range tags[:min(len(tags), maxCandidates)] {
		difference, err := p.compareXRD(ctx, repository.Tag(tag), api)
		if err != nil {
			return "", err
		}
		if difference == "" {
			return compatibleWith(tag), nil
		}
		if reason == "" {
			reason = fmt.Sprintf("in %s, %s differs", tag, difference)
		}
	}
	return "", Refuse("the module was checked against an XRD of %s that no release at %s has (%s): publish that first, or %s",
		api.API.Kind, repository, reason, declareInstead)
}

// releasesFirst orders versions from the newest, with pre-releases after all releases.
func releasesFirst(a, b string) int {
	switch isRelease := semver.Prerelease(a) == ""; {
	case isRelease == (semver.Prerelease(b) == ""):
		return semver.Compare(b, a)
	case isRelease:
		return -1
	}
	return 1
}

// compareXRD returns the first path at which a release's XRD means something else than the definition, or "".
func (p *Publisher) compareXRD(ctx context.Context, tag name.Tag, api *xrd.Definition) (string, error) {
	stream, err := p.packageAt(ctx, tag)
	if err != nil {
		return "", err
	}
	documents, err := stream.Documents()
	if err != nil {
		return "", err
	}
	for _, document := range documents {
		if document.Kind != api.XRD.Kind {
			continue
		}
		differences, err := api.Compare(yamlfile.Text{File: tag.Name(), Data: document.YAML})
		if err != nil {
			return "", err
		}
		for _, difference := range differences {
			// A flag may have renamed the default Composition.
			if !difference.Wording && !strings.Contains(difference.Path, "defaultCompositionRef") {
				return difference.Path, nil
			}
		}
		return "", nil
	}
	return "the XRD", nil
}

// compatibleWith returns the range from a version to the last that MayBreak does not hold for.
func compatibleWith(version string) string {
	if semver.Prerelease(version) != "" {
		return version
	}
	return fmt.Sprintf(">=%s, <%s", version, NextBreaking(version))
}
