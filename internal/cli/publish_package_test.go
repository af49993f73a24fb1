package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/compositiontest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
)

func TestPublishACrossplaneYAML(t *testing.T) {
	s := newReleaseSite(t)
	files := releasetest.Files(compositiontest.Files())
	second := files.With(releasetest.Files{"apis/fast.yaml": strings.Replace(compositiontest.Composition, "{name: disk}", "{name: fast}", 1)})

	first := s.publish(second, 0, "v1.0.0", "--format", "json")
	s.says(first.stderr, "pushed Configuration", "- persistentvolumeclaims")
	record := s.record(first)
	var listed []string
	for _, content := range record.Contents {
		listed = append(listed, content.Kind+" "+content.Name)
	}
	want := []string{"Configuration disks", "Composition disk", "Composition fast", "CompositeResourceDefinition disks.acme.io"}
	if !slices.Equal(listed, want) || record.Configuration.Ref != s.Host+"/acme/disks:v1.0.0" {
		t.Errorf("%s holds %q, want %q", record.Configuration.Ref, listed, want)
	}
	s.says(s.run(nil, 0, "verify", record.Configuration.Ref).stdout, "ok     contents", "ok     composition", "PASS")
	s.says(s.publish(second, 0, "v1.0.0").stderr, "reused Configuration")

	// The next version is reviewed against this one.
	s.says(s.publish(files, 1, "v1.0.1").stderr, "breaks users of v1.0.0")
	s.says(s.publish(compositiontest.Files("name: volume", "name: data"), 1, "v2.0.0").stderr, "can lose data")
	s.publish(files, 0, "v2.0.0")
	s.says(s.publish(compositiontest.Files("[1Gi, 5Gi]", "[1Gi]"), 1, "v2.1.0").stderr, "breaks users of v2.0.0")
	s.publish(compositiontest.Files("[1Gi, 5Gi]", "[1Gi, 5Gi, 9Gi]"), 0, "v2.1.0")
}

func TestPublishRefusesAFaultyPackage(t *testing.T) {
	s := newReleaseSite(t)
	files := releasetest.Files(compositiontest.Files())
	s.says(s.publish(compositiontest.Files("ReadWriteOnce", "Sometimes"), 1, "v1.0.0").stderr, "object/invalid")
	s.says(s.publish(compositiontest.Files(">=v0.11.0", "latest"), 1, "v1.0.0").stderr, "crossplane.yaml:6", "not a semantic version range")
	s.says(s.publish(files.With(releasetest.Files{"apis/copy.yaml": compositiontest.Composition}), 1, "v1.0.0").stderr, "can hold only one")
	s.says(s.publish(files, 2, "v1.0.0", "--embed").stderr, "--embed does not apply")
	delete(files, "crossplane.yaml")
	s.says(s.publish(files, 2, "v1.0.0").stderr, "need a crossplane.yaml")
}
