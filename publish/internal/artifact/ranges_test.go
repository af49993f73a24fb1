package artifact

import (
	"slices"
	"strings"
	"testing"
)

func FuzzHighestIn(f *testing.F) {
	f.Add("v1.0.0 v1.10.0 v1.9.0 latest v1 v2.0.0-rc.1", ">=v1.0.0")
	f.Add("1.2.3 v1.2.3+build", "~1.2 || ^3")
	f.Add("v1.0.0", "sha256:00")
	f.Fuzz(func(t *testing.T, list, wanted string) {
		tags := strings.Fields(list)
		best := highestIn(tags, wanted)
		if best != "" && (!slices.Contains(tags, best) || !inRange(best, wanted)) {
			t.Fatalf("%q is not a tag in the range", best)
		}
		for _, tag := range tags {
			if inRange(tag, wanted) && (best == "" || versionOf(tag).GreaterThan(versionOf(best))) {
				t.Errorf("got %q, but %q is in the range too", best, tag)
			}
		}
	})
}
