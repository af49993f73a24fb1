package rules_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/compositiontest"
	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/lint"
)

func TestChangesToCompositions(t *testing.T) {
	const (
		composition = "apis/composition.yaml"
		definition  = "apis/xrd.yaml"
	)
	repository := compositiontest.Files
	with := func(files, more tree) tree {
		maps.Copy(files, more)
		return files
	}
	other := strings.Replace(compositiontest.Composition, "{name: disk}", "{name: other}", 1)
	_, version, _ := strings.Cut(compositiontest.XRD, "  versions:\n")
	bothVersions := strings.Replace(compositiontest.XRD, "referenceable: true", "referenceable: false", 1) + strings.Replace(version, "name: v1", "name: v2", 1)
	legacy := func(claim string) tree {
		return repository("crossplane.io/v2", "crossplane.io/v1", "  versions:", claim+"  versions:", "kind: PersistentVolumeClaim", "kind: PersistentVolumeClaim\n              metadata: {namespace: default}")
	}
	withDetails := func(files tree, details string) tree {
		files[composition] += "            connectionDetails: [" + details + "]\n"
		return files
	}
	inFile := func(name string) tree {
		steps := compositiontest.Composition[:strings.Index(compositiontest.Composition, "        apiVersion: pt.")]
		return with(repository(), tree{
			composition: steps + "        {apiVersion: gotemplating.fn.crossplane.io/v1beta1, kind: GoTemplate, source: FileSystem, fileSystem: {dirPath: /templates}}\n",
			"apis/templates/volume.tmpl": "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  annotations:\n    gotemplating.fn.crossplane.io/ready: \"True\"\n" +
				"    gotemplating.fn.crossplane.io/composition-resource-name: " + name + "\nspec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n",
		})
	}
	for name, c := range map[string]struct {
		base, head tree
		want       []string
	}{
		"files move":                  {head: tree{"crossplane.yaml": compositiontest.Package, "disk/all.yaml": compositiontest.XRD + "---\n" + compositiontest.Composition}},
		"a Composition is added":      {head: with(repository(), tree{"apis/other.yaml": other})},
		"crossplane.yaml is repaired": {base: repository("metadata: {name: disks}", "metadata: {name: disks"), head: repository()},
		"an example is deleted":       {head: with(repository(), tree{"examples/disk.yaml": ""})},
		"a resource is renamed":       {head: repository("name: volume", "name: data"), want: []string{composition + " change/data-loss error"}},
		"a template file changes":     {base: inFile("volume"), head: inFile("data"), want: []string{"apis/templates/volume.tmpl change/data-loss error"}},
		"an enum value goes":          {head: repository("[1Gi, 5Gi]", "[1Gi]"), want: []string{definition + " change/api error"}},
		"a Composition is renamed":    {head: with(repository(), tree{composition: other}), want: []string{composition + " change/removed warning"}},
		"the whole API goes":          {base: with(repository(), tree{"apis/other.yaml": other}), head: tree{"README": ""}, want: []string{definition + " change/removed warning"}},
		"only the XRD goes":           {head: with(repository(), tree{definition: ""}), want: []string{composition + " change/unclassified error"}},
		"the stored version goes":     {head: repository("name: v1", "name: v2", "acme.io/v1", "acme.io/v2"), want: []string{composition + " change/identity error", definition + " change/identity error"}},
		"a version is added": {
			head: with(repository(), tree{definition: bothVersions, composition: strings.Replace(other, "acme.io/v1", "acme.io/v2", 1)}),
		},
		"an older version is narrowed": {
			base: with(repository("acme.io/v1", "acme.io/v2"), tree{definition: bothVersions}),
			head: with(repository("acme.io/v1", "acme.io/v2"), tree{definition: strings.Replace(bothVersions, "[1Gi, 5Gi]", "[1Gi]", 1)}),
			want: []string{definition + " change/api error"},
		},
		"a template file is deleted": {
			base: with(inFile("volume"), tree{"apis/templates/empty.tmpl": "# nothing\n"}),
			head: with(inFile("volume"), tree{"apis/templates/empty.tmpl": "# nothing\n", "apis/templates/volume.tmpl": ""}),
			want: []string{composition + " change/data-loss error"},
		},
		"a connection detail goes": {
			base: withDetails(legacy(""), "{name: port, type: FromValue, value: a}, {name: host, type: FromValue, value: b}"),
			head: withDetails(legacy(""), "{name: port, type: FromValue, value: a}"),
			want: []string{composition + " change/status warning"},
		},
		"the claim goes": {base: legacy("  claimNames: {kind: Volume, plural: volumes}\n"), head: legacy(""), want: []string{definition + " change/api error"}},
		"v1 becomes v2":  {base: legacy(""), head: with(legacy(""), tree{definition: strings.Replace(compositiontest.XRD, "  versions:", "  scope: Cluster\n  versions:", 1)}), want: []string{definition + " change/identity error"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if c.base == nil {
				c.base = repository()
			}
			repo := gittest.New(t)
			repo.Commit(c.base)
			repo.Git("rm", "-rq", ".")
			repo.Commit(c.head)
			if got := verdictOf(t, repo.Dir, lint.Options{Base: "HEAD~1", Changed: true}); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
