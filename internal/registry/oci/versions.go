package oci

import (
	"context"
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// ResolveVersion returns the digest of a version in a repository. The version is a digest, a tag,
// or a range, which stands for the highest tag in it. The answer is cached as Resolve's is.
func (c *Client) ResolveVersion(ctx context.Context, repo name.Repository, version string) (name.Digest, error) {
	if _, err := v1.NewHash(version); err == nil {
		return repo.Digest(version), nil
	}
	_, notExact := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	constraint, notRange := semver.NewConstraint(version)
	if notExact == nil || notRange != nil {
		// A tag cannot hold the + of a version's build.
		tag, err := c.Reference(repo.Name() + ":" + strings.ReplaceAll(version, "+", "_"))
		if err != nil {
			return name.Digest{}, err
		}
		return c.Resolve(ctx, tag)
	}
	cache, err := c.cache()
	if err != nil {
		return name.Digest{}, err
	}
	key := repo.Name() + " " + version
	known, isCached := cache.Lookup(key)
	if isCached && (!c.options.Refresh || c.options.Offline) {
		return repo.Digest(known.String()), nil
	}
	tags, err := c.Tags(ctx, repo)
	if err != nil {
		return name.Digest{}, err
	}
	tag := highestTag(tags, constraint)
	if tag == "" {
		return name.Digest{}, fmt.Errorf("%s has no version %s: %w", repo, version, ErrAbsent)
	}
	digest, err := c.Reresolve(ctx, repo.Tag(tag))
	if err != nil {
		return name.Digest{}, err
	}
	return repo.Digest(digest.String()), cache.Record(key, digest)
}

// highestTag goes by full versions, as Crossplane does: v2 is no candidate.
func highestTag(tags []string, constraint *semver.Constraints) string {
	var best *semver.Version
	bestTag := ""
	for _, tag := range tags {
		version, err := semver.StrictNewVersion(strings.TrimPrefix(tag, "v"))
		if err == nil && constraint.Check(version) && (best == nil || version.GreaterThan(best)) {
			best = version
			bestTag = tag
		}
	}
	return bestTag
}
