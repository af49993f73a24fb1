package artifact

import (
	"context"
	"fmt"
	"strings"

	"cuelang.org/go/mod/module"
	"github.com/google/go-containerregistry/pkg/name"
	"golang.org/x/mod/semver"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/registry/modules"
)

// PreviousPackage returns the version and the documents of the Configuration that users upgrade from.
// They are empty for a first release.
func (p *Publisher) PreviousPackage(ctx context.Context, repo name.Repository, version string) (string, xpkg.Stream, error) {
	tag, err := p.previousVersion(ctx, repo, "", version)
	if err != nil || tag == "" {
		return "", nil, err
	}
	digest, err := p.Client.Digest(ctx, repo.Tag(tag))
	if err != nil {
		return "", nil, err
	}
	stream, err := readPackage(ctx, p.Client, repo.Digest(digest.String()))
	return tag, stream, err
}

// previousVersion returns the highest release below a version, or else the highest pre-release, or "".
func (p *Publisher) previousVersion(ctx context.Context, repo name.Repository, tagPrefix, version string) (string, error) {
	tags, err := p.tagsOf(ctx, repo)
	var versions []string
	for _, tag := range tags {
		if rest, ok := strings.CutPrefix(tag, tagPrefix); ok {
			versions = append(versions, rest)
		}
	}
	return previous(versions, version), err
}

func previous(tags []string, version string) string {
	var release, preRelease string
	for _, tag := range tags {
		best := &release
		if semver.Prerelease(tag) != "" {
			best = &preRelease
		}
		if semver.Canonical(tag) == tag && semver.Compare(tag, version) < 0 && semver.Compare(tag, *best) > 0 {
			*best = tag
		}
	}
	if release != "" {
		return release
	}
	return preRelease
}

// Previous fetches the module that users upgrade from, in any major version. It is nil for a first release.
func (p *Publisher) Previous(ctx context.Context, l *Layout) (*modules.Module, error) {
	own := l.Version.Version()
	tag, err := p.previousVersion(ctx, l.Module.Context(), tagPrefix(l.Module.TagStr(), own), own)
	if err != nil || tag == "" {
		return nil, err
	}
	version, err := module.NewVersion(l.Version.BasePath(), tag)
	if err != nil {
		return nil, err
	}
	return l.fetch(ctx, version)
}

// Published fetches the layout's own version.
func (l *Layout) Published(ctx context.Context) (*modules.Module, error) {
	return l.fetch(ctx, l.Version)
}

func (l *Layout) fetch(ctx context.Context, version module.Version) (*modules.Module, error) {
	digest, err := l.modules.Resolve(ctx, version)
	if err != nil {
		return nil, err
	}
	return l.modules.Module(ctx, version, digest)
}

// MayBreak reports whether the step from one version to a later one tells users to expect a breaking change:
// a new major version, a new minor one under v0, or any step from a pre-release, which promises nothing.
func MayBreak(from, to string) bool {
	return semver.Prerelease(from) != "" || semver.Major(from) != semver.Major(to) ||
		strings.HasPrefix(to, "v0.") && semver.MajorMinor(from) != semver.MajorMinor(to)
}

// NextBreaking returns the first version that may break users of a release.
func NextBreaking(version string) string {
	var major, minor int
	_, _ = fmt.Sscanf(version, "v%d.%d", &major, &minor) // it is a valid version
	if major == 0 {
		return fmt.Sprintf("v0.%d.0", minor+1)
	}
	return fmt.Sprintf("v%d.0.0", major+1)
}
