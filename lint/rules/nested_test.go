package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/lint"
)

func TestANestedXRIsReviewedThroughItsOwnModule(t *testing.T) {
	store := gitModule("store", "Store", "replicas: *1", `backup: *false | bool, region: *"north" | "south", replicas: *1`, "\tresources: {}", `	resources: [_]: ready: "Ready"
	resources: settings: object: {apiVersion: "v1", kind: "ConfigMap", data: n: "\(input.spec.replicas)"}
	if input.spec.backup {
		resources: bucket: object: {apiVersion: "cloud.example.org/v1", kind: "Bucket", spec: forProvider: region: input.spec.region}
	}`)
	// The fields of the spec are on lines 6, 7 and 8.
	outer := func(backup, region, replicas string) tree {
		return gitModule("app", "App", renders(fmt.Sprintf(
			"{apiVersion: \"example.com/v1\", kind: \"Store\", spec: {\nreplicas: %s\nbackup: %s\nregion: %q\n}}", replicas, backup, region))...)
	}
	for name, c := range map[string]struct {
		base, head tree
		risk, want string
	}{
		"deleted, with a bucket":   {outer("true", "north", "1"), gitModule("app", "App"), lint.Destroyed, "app/transform.cue:5 change/data-loss error"},
		"deleted, with no data":    {outer("false", "north", "1"), gitModule("app", "App"), "", "app/transform.cue:5 change/deleted warning"},
		"a field drops the bucket": {outer("true", "north", "1"), outer("false", "north", "2"), lint.Destroyed, "app/transform.cue:7 change/data-loss error"},
		"a field moves the bucket": {outer("true", "north", "1"), outer("true", "south", "2"), lint.Stranded, "app/transform.cue:8 change/stranded error"},
		"a harmless field":         {outer("true", "north", "1"), outer("true", "north", "2"), "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			repo.Commit(together(store, c.base))
			repo.Write(c.head)
			report, got := reviewed(t, repo.Dir, sinceHead, "app")
			if risk := report.Modules[0].Changes.Objects[0].Risk; strings.Join(got[1:], "\n") != c.want || risk != c.risk {
				t.Errorf("got %q at risk %q, want %q at risk %q", got[1:], risk, c.want, c.risk)
			}
		})
	}
}
