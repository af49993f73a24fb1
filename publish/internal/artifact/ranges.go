package artifact

import (
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// These read tags and ranges with the library that Crossplane uses.

// tagOf returns the tag of a reference, even of one that has a digest too, or "".
func tagOf(reference string) string {
	reference, _, _ = strings.Cut(reference, "@")
	_, tag, _ := strings.Cut(path.Base(reference), ":")
	return tag
}

// versionOf is nil for a tag that no range selects, such as latest or v1.
func versionOf(tag string) *semver.Version {
	version, err := semver.StrictNewVersion(strings.TrimPrefix(tag, "v"))
	if err != nil {
		return nil
	}
	return version
}

func isVersion(tag string) bool { return versionOf(tag) != nil }

func inRange(tag, wanted string) bool {
	constraint, err := semver.NewConstraint(wanted)
	return err == nil && isVersion(tag) && constraint.Check(versionOf(tag))
}

// highestIn returns the tag that Crossplane installs for a range, or "".
func highestIn(tags []string, wanted string) string {
	best := ""
	for _, tag := range tags {
		if inRange(tag, wanted) && (best == "" || versionOf(tag).GreaterThan(versionOf(best))) {
			best = tag
		}
	}
	return best
}
