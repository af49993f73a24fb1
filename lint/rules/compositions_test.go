package rules_test

import (
	"maps"
	"os"
	"path/filepath"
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
	const template = "apis/templates/volume.tmpl"
	move := func(files tree, from, to string) tree {
		files[to] = files[from]
		delete(files, from)
		return files
	}
	withDirPath := func(files tree, dir string) tree {
		files[composition] = strings.Replace(files[composition], "/templates", dir, 1)
		return files
	}
	const unknownStep = "    - step: more\n      functionRef: {name: acme-function-other}\n"
	withUnknownStep := func(files tree) tree {
		files[composition] += unknownStep
		files["crossplane.yaml"] += "    - {function: registry.example.com/acme/function-other, version: \">=v0.1.0\"}\n"
		return files
	}
	// edit puts text before and after the template.
	edit := func(files tree, before, after string) tree {
		files[template] = before + files[template] + after
		return files
	}
	const (
		onSize     = `{{ if eq .observed.composite.resource.spec.size "5Gi" }}` + "\n"
		onVolume   = `{{ if getComposedResource . "volume" }}` + "\n"
		onContext  = "{{ if .context.wanted }}\n"
		needsValue = `{{ $zone := index .context.zones 0 }}` + "\n"
		end        = "{{ end }}\n"
	)
	withLabelled := func(label string) tree {
		onLabel := `{{ if eq (dig "metadata" "labels" "` + label + `" "" .observed.composite.resource) "on" }}` + "\n"
		return with(inFile("volume"), tree{"apis/templates/logs.tmpl": onLabel + inFile("logs")[template] + end})
	}
	afterUnknownStep := func(files tree) tree {
		files = withUnknownStep(files)
		files[composition] = strings.Replace(strings.TrimSuffix(files[composition], unknownStep), "  pipeline:\n", "  pipeline:\n"+unknownStep, 1)
		return files
	}
	withGated := func(key string) tree {
		return with(inFile("volume"), tree{"apis/templates/gated.tmpl": onVolume + inFile(key)[template] + end})
	}
	renamed := func(text string) string { return strings.Replace(text, "{name: disk}", "{name: other}", 1) }
	twoCompositions := func(xrdField string) tree {
		return with(repository("  versions:", xrdField+"\n  versions:"), tree{"apis/other.yaml": strings.Replace(other, "name: volume", "name: data", 1)})
	}
	// nesting adds an API that composes a Disk.
	nesting := func(selection string) tree {
		app := repository("Disk", "App", "disks", "apps", "{name: disk}", "{name: app}")
		steps, _, _ := strings.Cut(app[composition], "            base:")
		base := "            base: {apiVersion: acme.io/v1, kind: Disk, spec: {size: 1Gi, crossplane: {" + selection + "}}}\n"
		return with(twoCompositions(""), tree{"app/xrd.yaml": app[definition], "app/composition.yaml": steps + base})
	}
	hidden := []string{composition + " change/removed error"}
	dataLoss := []string{composition + " change/data-loss error"}
	for name, c := range map[string]struct {
		base, head tree
		// links are on both sides.
		links tree
		want  []string
		// unreviewed is a part of the notice on what was not reviewed, if there is to be one.
		unreviewed string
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
		"a template no longer parses": {base: inFile("volume"), head: with(inFile("volume"), tree{template: "{{ if }}"}), want: []string{template + " pipeline/input error"}},
		"it becomes a template":       {head: with(repository(), tree{composition: "#@ hello\n" + compositiontest.Composition}), want: hidden},
		"it becomes a patch":          {head: with(repository(), tree{"apis/kustomization.yaml": "patches: [{path: composition.yaml}]\n"}), want: hidden},
		"it moves to vendor":          {head: move(repository(), composition, "vendor/composition.yaml"), want: []string{"vendor/composition.yaml change/removed error"}},
		"an unknown step is added":    {head: withUnknownStep(repository())},
		"an unknown step replaces a resource": {
			base: with(inFile("volume"), tree{"apis/templates/empty.tmpl": "# nothing\n"}),
			head: withUnknownStep(with(inFile("volume"), tree{template: "# nothing\n"})),
			want: dataLoss,
		},
		"an unknown step is added, and a resource gets a condition": {
			base: inFile("volume"), head: withUnknownStep(edit(inFile("volume"), onSize, end)), want: []string{template + " change/data-loss error"},
		},
		"a resource comes to depend on an unknown step": {
			base: inFile("volume"), head: afterUnknownStep(edit(inFile("volume"), onContext, end)), want: dataLoss,
		},
		"an unknown step is added, and a resource that waits goes":  {base: withGated("copy"), head: withUnknownStep(inFile("volume")), want: dataLoss},
		"an unknown step is added, and a resource that waits stays": {base: withGated("copy"), head: withUnknownStep(withGated("copy")), want: []string{"apis/templates/gated.tmpl search/early-ready warning"}},
		"a template comes to need an unknown value": {
			base: edit(inFile("volume"), onSize, end), head: afterUnknownStep(edit(inFile("volume"), needsValue+onSize, end)),
			unreviewed: `"volume" can no longer be rendered`,
		},
		"a template comes to need an unknown value, and gets a condition": {
			base: inFile("volume"), head: afterUnknownStep(edit(inFile("volume"), needsValue+onSize, end)), want: []string{template + " change/data-loss error"},
		},
		"a key is renamed in a template that never runs": {
			base: afterUnknownStep(edit(inFile("volume"), needsValue, "")), head: afterUnknownStep(edit(inFile("data"), needsValue, "")), want: dataLoss,
		},
		"a resource comes to depend on another label": {
			base: withLabelled("audit"), head: withLabelled("acme.io/audit"), want: dataLoss,
		},
		"another Composition becomes the default": {base: twoCompositions(""), head: twoCompositions("  defaultCompositionRef: {name: other}")},
		"another Composition is enforced": {
			base: twoCompositions(""), head: twoCompositions("  enforcedCompositionRef: {name: other}"), want: []string{"apis/other.yaml change/data-loss error"},
		},
		"the enforced Composition changes": {
			base: twoCompositions("  enforcedCompositionRef: {name: disk}"), head: twoCompositions("  enforcedCompositionRef: {name: other}"),
			want: []string{definition + " change/identity error"},
		},
		"a nested XR names another Composition": {
			base: nesting("compositionRef: {name: disk}"), head: nesting("compositionRef: {name: other}"), want: []string{"app/composition.yaml change/data-loss error"},
		},
		"a nested XR keeps its Composition": {
			base: nesting("compositionRef: {name: other}"), head: nesting("compositionRef: {name: other}, compositionUpdatePolicy: Manual"),
		},
		"a comment with a key goes": {
			base: edit(inFile("volume"), "{{/*\n"+inFile("old")[template]+"*/}}\n# gotemplating.fn.crossplane.io/composition-resource-name: older\n", ""), head: inFile("volume"),
		},
		"one of two unknown steps goes": {
			base: with(withUnknownStep(repository()), tree{composition: compositiontest.Composition + unknownStep + strings.Replace(unknownStep, "more", "last", 1)}),
			head: withUnknownStep(repository()), unreviewed: `composes in step "last" was not`,
		},
		"it is renamed, and becomes a template": {head: with(repository(), tree{composition: "#@ hello\n" + other}), want: hidden},
		"it is renamed, and moves to vendor": {
			head: move(with(repository(), tree{composition: other}), composition, "vendor/other.yaml"), want: []string{"vendor/other.yaml change/removed error"},
		},
		"it is renamed, and is rewritten as a chart": {
			head: with(repository(), tree{
				composition: "", "chart/Chart.yaml": "name: disks\n",
				"chart/templates/all.yaml": renamed(inFile("")[composition]) + "{{- include \"steps\" . }}\n",
			}),
			want: []string{"chart/templates/all.yaml change/removed error"},
		},
		"it is renamed, and excluded": {
			head: with(repository(), tree{composition: other, ".cuegate.yaml": "exclude: [apis/composition.yaml]\n"}),
			want: []string{".cuegate.yaml change/loosened warning", composition + " change/removed error"},
		},
		"it is renamed, and gets a patch": {
			head: with(repository(), tree{composition: other, "prod/patch.yaml": other, "prod/kustomization.yaml": "patches: [{path: patch.yaml}]\n"}),
			want: []string{composition + " change/removed warning"},
		},
		"a link lies on the way to the templates' folder": {
			base:  move(withDirPath(inFile("volume"), "/mounted/templates"), template, "shared/templates/volume.tmpl"),
			head:  move(withDirPath(inFile("data"), "/mounted/templates"), template, "shared/templates/volume.tmpl"),
			links: tree{"apis/mounted": "../shared"},
			want:  []string{"apis/mounted/templates/volume.tmpl change/data-loss error"},
		},
		"the templates' folder is renamed": {base: inFile("volume"), head: move(inFile("volume"), template, "apis/other/volume.tmpl"), want: dataLoss},
		"dirPath ends in a dot": {
			base: withDirPath(inFile("volume"), "/templates/."), head: withDirPath(inFile("data"), "/templates/."),
			want: []string{template + " change/data-loss error"},
		},
		"the templates' folder is a link": {
			base: move(inFile("volume"), template, "shared/volume.tmpl"), head: move(inFile("data"), template, "shared/volume.tmpl"),
			links: tree{"apis/templates": "../shared"},
			want:  []string{template + " change/data-loss error"},
		},
		"the Composition is a link": {
			base: move(repository(), composition, ".src/disk.yaml"), head: move(repository("name: volume", "name: data"), composition, ".src/disk.yaml"),
			links: tree{composition: "../.src/disk.yaml"},
			want:  dataLoss,
		},
		"a link is a second name": {head: repository("name: volume", "name: data"), links: tree{"apis/again.yaml": "composition.yaml"}, want: dataLoss},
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
			commit := func(files tree) {
				repo.Write(files)
				for name, target := range c.links {
					if err := os.Symlink(target, filepath.Join(repo.Dir, name)); err != nil {
						t.Skip(err)
					}
				}
				repo.Commit(nil)
			}
			commit(c.base)
			repo.Git("rm", "-rq", ".")
			commit(c.head)
			report := reportOf(t, repo.Dir, lint.Options{Base: "HEAD~1", Changed: true})
			if got := verdictIn(report); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
			saysSo := func(f lint.Finding) bool {
				return f.Rule == "change/unreviewed" && strings.Contains(f.Message, c.unreviewed)
			}
			if c.unreviewed != "" && !slices.ContainsFunc(report.Findings, saysSo) {
				t.Errorf("no notice says %q in %v", c.unreviewed, report.Findings)
			}
		})
	}
}
