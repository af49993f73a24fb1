package rules_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/rules"
)

// gitModule returns a module in dir. Each pair of edits replaces the first text by the second.
func gitModule(dir, kind string, edits ...string) map[string]string {
	files := map[string]string{}
	for name, text := range starter {
		text = strings.NewReplacer(`"App"`, `"`+kind+`"`, "example.com/app", "example.com/"+strings.ToLower(kind), `"apps"`, `"`+strings.ToLower(kind)+`s"`).Replace(text)
		files[dir+"/"+name] = strings.NewReplacer(edits...).Replace(text)
	}
	return files
}

func together(trees ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, tree := range trees {
		maps.Copy(all, tree)
	}
	return all
}

// renders is the edit that gives a module one object.
func renders(object string) []string {
	return []string{"\tresources: {}", "\tresources: main: {ready: \"Ready\", object: " + object + "}"}
}

var tighten = []string{"<=10", "<=5"}

// reviewed checks the paths within dir, and returns a line for each module, each finding of the
// change rules, and each other error.
func reviewed(t *testing.T, dir string, options lint.Options, paths ...string) (*lint.Report, []string) {
	t.Helper()
	for _, path := range paths {
		options.Paths = append(options.Paths, filepath.Join(dir, path))
	}
	options.Search, options.CacheDir = "none", t.TempDir()
	report, err := rules.Check(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, m := range report.Modules {
		if m.Changes == nil {
			lines = append(lines, m.Dir+" unreviewed")
		} else {
			lines = append(lines, m.Dir+" "+m.Changes.State+" "+m.Changes.Bump)
		}
	}
	for _, f := range report.Findings {
		if strings.HasPrefix(f.Rule, "change/") || f.Severity == lint.Error && f.Rule != "module/format" {
			lines = append(lines, fmt.Sprintf("%s:%d %s %s", f.File, f.Line, f.Rule, f.Severity))
		}
	}
	return report, lines
}

func wantReview(t *testing.T, dir string, options lint.Options, path string, want ...string) {
	t.Helper()
	if report, got := reviewed(t, dir, options, path); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q\n%+v", got, want, report.Findings)
	}
}

var sinceHead = lint.Options{Base: "HEAD"}

func TestReviewLeavesNoTrace(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(together(gitModule("apis/a", "Alpha"), gitModule("apis/b", "Beta")))
	repo.Write(gitModule("apis/a", "Alpha", tighten...))
	index := func() string { data, _ := os.ReadFile(filepath.Join(repo.Dir, ".git", "index")); return string(data) }
	before, scratch := index(), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	wantReview(t, repo.Dir, sinceHead, "apis", "apis/a changed major", "apis/b unchanged none", "apis/a/api.cue:4 change/api error")
	wantReview(t, repo.Dir, lint.Options{Base: "HEAD", AcceptBreaking: true}, "apis/a", "apis/a changed major", "apis/a/api.cue:4 change/api notice")
	if left, _ := os.ReadDir(scratch); len(left) > 0 || index() != before || repo.Git("status", "--porcelain") != "M apis/a/api.cue" {
		t.Errorf("the index or the work tree changed, or %v was left behind", left)
	}
}

func TestReviewInALinkedWorktreeStartsWhereTheBranchDid(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit(together(gitModule("a", "Alpha"), gitModule("b", "Beta")))
	linked := filepath.Join(t.TempDir(), "linked")
	repo.Git("worktree", "add", "--quiet", "-b", "topic", linked)
	repo.Commit(gitModule("b", "Beta", "<=10", "<=20")) // against main's tip, the branch would tighten this
	if err := os.WriteFile(filepath.Join(linked, "a", "api.cue"), []byte(gitModule("a", "Alpha", tighten...)["a/api.cue"]), 0o644); err != nil {
		t.Fatal(err)
	}
	wantReview(t, linked, lint.Options{Base: "main"}, ".", "a changed major", "b unchanged none", "a/api.cue:4 change/api error")
}

func TestReviewInAShallowClone(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t)
	first := origin.Commit(gitModule("a", "Alpha"))
	parent := origin.Commit(nil)
	clone := origin.ShallowClone(origin.Commit(gitModule("a", "Alpha", tighten...)))
	if _, err := rules.Check(t.Context(), lint.Options{Paths: []string{clone.Dir}, Base: "HEAD~1"}); err == nil || !strings.Contains(err.Error(), "fetch it") {
		t.Errorf("a base that the clone lacks gives %v", err)
	}
	clone.Git("fetch", "--quiet", "--depth=1", "origin", parent, first)
	wantReview(t, clone.Dir, lint.Options{Base: parent}, ".", "a changed major", "a/api.cue:4 change/api error")
	wantReview(t, clone.Dir, lint.Options{Base: first}, ".", "a changed major", "a/api.cue:4 change/api error", "a/cue.mod/module.cue:1 change/unreviewed notice")
}

func TestReviewFollowsModules(t *testing.T) {
	for name, c := range map[string]struct {
		head map[string]string
		path string
		want []string
	}{
		"moved": {together(gitModule("x/a", "Alpha"), gitModule("b", "Beta")), ".", []string{"b unchanged none", "x/a unchanged none"}},
		"moved, with another path, and broken": {
			together(gitModule("x/a", "Alpha", "<=10", "<=5", "example.com/alpha", "example.com/other"), gitModule("b", "Beta")), "x",
			[]string{"x/a changed major", "x/a/api.cue:4 change/api error"},
		},
		"moved to another group": {
			together(gitModule("x", "Alpha", `group: "example.com"`, `group: "example.org"`), gitModule("b", "Beta")), ".",
			[]string{"b unchanged none", "x changed major", "x/api.cue:3 change/identity error"},
		},
		"moved, and does not load": {
			together(gitModule("x", "Alpha", "<=10", "<="), gitModule("b", "Beta")), ".",
			[]string{"b unchanged none", "x unreviewed", "x/api.cue:4 module/load error"},
		},
		"moved out of the paths": {together(gitModule("x", "Alpha"), gitModule("b", "Beta")), "a", nil},
		"swapped":                {together(gitModule("b", "Alpha"), gitModule("a", "Beta")), ".", []string{"a unchanged none", "b unchanged none"}},
		"moved, and its folder reused": {
			together(gitModule("a", "Gamma"), gitModule("b", "Beta"), gitModule("x", "Alpha")), ".",
			[]string{"a added minor", "b unchanged none", "x unchanged none"},
		},
		"one deleted, and a like one added": {
			together(gitModule("b", "Beta"), gitModule("c", "Gamma")), ".",
			[]string{"b unchanged none", "c added minor", "a removed major", "a/api.cue:3 change/removed warning"},
		},
		"deleted outside the paths":           {gitModule("b", "Beta"), "b", []string{"b unchanged none"}},
		"deleted, and a file of it asked for": {gitModule("b", "Beta"), "a/api.cue", []string{"a removed major", "a/api.cue:3 change/removed warning"}},
		"deleted, and asked for":              {gitModule("b", "Beta"), "a", []string{"a removed major", "a/api.cue:3 change/removed warning"}},
		"all deleted": {
			map[string]string{".cuegate.yaml": "rules: {change/removed: error}\n"}, ".",
			[]string{"a removed major", "b removed major", "a/api.cue:3 change/removed error", "b/api.cue:3 change/removed error"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			base := repo.Commit(together(gitModule("a", "Alpha"), gitModule("b", "Beta")))
			repo.Git("rm", "--quiet", "-r", ".")
			repo.Commit(c.head)
			wantReview(t, repo.Dir, lint.Options{Base: base}, c.path, c.want...)
		})
	}
}

func TestAMisspeltPathInAChangedModuleIsRefused(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit(gitModule("a", "Alpha"))
	repo.Write(gitModule("a", "Alpha", tighten...))
	options := lint.Options{Base: "HEAD", Paths: []string{filepath.Join(repo.Dir, "a", "tets")}}
	if _, err := rules.Check(t.Context(), options); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestReviewReadsAllThatTheBaseWasMadeOf(t *testing.T) {
	const imports = "package app\n\nimport \"%s\"\n"
	for name, c := range map[string]struct {
		files   map[string]string
		link    [2]string
		changed string
	}{
		"a package of the module": {together(
			gitModule("a", "Alpha", "package app\n\n#API", fmt.Sprintf(imports, "example.com/alpha/limits")+"#API", "<=10", "<=limits.most"),
			map[string]string{"a/limits/l.cue": "package limits\n\nmost: 10\n"}), [2]string{}, "a/limits/l.cue"},
		"a linked file": {together(
			gitModule("a", "Alpha", "<=10", "<=_most"),
			map[string]string{"shared/l.cue": "package app\n\n_most: 10\n"}), [2]string{"../shared/l.cue", "a/l.cue"}, "shared/l.cue"},
		"an embedded file": {together(
			gitModule("a", "Alpha", "package app\n\n#API", "@extern(embed)\n\npackage app\n\n_l: _ @embed(file=\"data/l.toml\")\n#API", "<=10", "<=_l.most"),
			map[string]string{"a/data/l.toml": "most = 10\n"}), [2]string{}, "a/data/l.toml"},
		"a package that git ignores": {together(
			gitModule("a", "Alpha", "package app\n\n#API", fmt.Sprintf(imports, "example.org/types")+"#API", "int &", "types.#N &"),
			map[string]string{".gitignore": "gen\n", "a/cue.mod/gen/example.org/types/t.cue": "package types\n\n#N: int\n"}), [2]string{}, "a/api.cue"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			repo.Write(c.files)
			if c.link[0] != "" {
				if err := os.Symlink(c.link[0], filepath.Join(repo.Dir, c.link[1])); err != nil {
					t.Skip(err)
				}
			}
			repo.Commit(nil)
			repo.Write(map[string]string{c.changed: strings.ReplaceAll(c.files[c.changed], "10", "5")})
			_, got := reviewed(t, repo.Dir, lint.Options{Base: "HEAD", Changed: true}, ".")
			got = slices.DeleteFunc(got, func(line string) bool { return strings.Contains(line, "module/ignored") })
			if len(got) != 2 || !strings.HasSuffix(got[1], "change/api error") {
				t.Errorf("got %q", got)
			}
		})
	}
}

const bucketCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: buckets.example.org}
spec:
  group: example.org
  names: {kind: Bucket, plural: buckets}
  scope: Namespaced
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
      region: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}}}}}}}
`

func bucket(region string) []string {
	return renders(`{apiVersion: "example.org/v1", kind: "Bucket", spec: region: "` + region + `"}`)
}

func TestReviewKnowsTheKindsThatDidNotChange(t *testing.T) {
	t.Parallel()
	inner := func(n string) []string {
		return renders(`{apiVersion: "example.com/v1", kind: "Inner", spec: replicas: ` + n + `}`)
	}
	repo := gittest.New(t)
	repo.Commit(together(
		map[string]string{".cuegate.yaml": "crds: {paths: [crds]}\n", "crds/bucket.yaml": bucketCRD},
		gitModule("a", "Alpha", bucket("north")...), gitModule("b", "Beta", inner("1")...), gitModule("inner", "Inner", "<=10", "<=10 @cuegate(immutable)")))
	repo.Write(together(gitModule("a", "Alpha", bucket("south")...), gitModule("b", "Beta", inner("2")...)))
	wantReview(t, repo.Dir, lint.Options{Base: "HEAD", Changed: true}, ".",
		"a changed major", "b changed major", "a/transform.cue:5 change/immutable error", "b/transform.cue:5 change/immutable error")
}

func TestReviewOfABundle(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	if err := os.CopyFS(filepath.Join(repo.Dir, "db"), os.DirFS("../../examples/postgresql")); err != nil {
		t.Fatal(err)
	}
	repo.Git("add", ".")
	repo.Git("rm", "--quiet", "-rf", "db/xpkg")
	repo.Commit(nil)
	repo.Git("mv", "db", "moved")
	data, err := os.ReadFile(filepath.Join(repo.Dir, "moved", "servicebundle.yaml"))
	before, _, found := strings.Cut(string(data), "maximum=1000")
	if err != nil || !found {
		t.Fatalf("the example has no such bound: %v", err)
	}
	repo.Write(map[string]string{"moved/servicebundle.yaml": strings.Replace(string(data), "maximum=1000", "maximum=900", 1)})
	want := fmt.Sprintf("moved/servicebundle.yaml:%d change/api error", 1+strings.Count(before, "\n"))
	wantReview(t, repo.Dir, sinceHead, ".", "moved changed major", want)
	repo.Commit(nil)
	repo.Write(map[string]string{"moved/servicebundle.yaml": strings.Replace(string(data), "maximum=1000", "maximum=800", 1)})
	wantReview(t, repo.Dir, sinceHead, ".", "moved changed major", want)
}

func TestChangesAreShownByFieldWithNoSecret(t *testing.T) {
	t.Parallel()
	side := func(secret, variables, setting string) map[string]string {
		return gitModule("a", "Alpha", "\tresources: {}", fmt.Sprintf(`	resources: [_]: ready: "Ready"
	resources: secret: object: {apiVersion: "v1", kind: "Secret", stringData: {password: %q, pin: %q}}
	resources: config: object: {apiVersion: "v1", kind: "ConfigMap", data: {file: "x"*200 + "%s" + "y"*200, url: "z"*110 + %[1]q}}
	resources: pod: object: {apiVersion: "v1", kind: "PodTemplate", template: spec: containers: [{name: "app", image: "a:1", env: [%[4]s{name: "B"}, {name: "C"}]}]}`,
			secret, secret[:3], setting, variables))
	}
	repo := gittest.New(t)
	repo.Commit(side("qqq-first-marker", "", "off"))
	repo.Write(side("www-second-marker", `{name: "A"}, `, "on"))
	report, lines := reviewed(t, repo.Dir, sinceHead, ".")
	var got []string
	for _, object := range report.Modules[0].Changes.Objects {
		for _, field := range object.Fields {
			got = append(got, strings.Join([]string{object.Resource, field.Path, field.Old, field.New}, " "))
		}
	}
	x, y := strings.Repeat("x", 29), strings.Repeat("y", 30)
	want := []string{
		`config data.file "…` + x + "off" + y + `…" "…` + x + "on" + y + `…"`,
		`config data.url "(hidden)" "(hidden)"`,
		`pod template.spec.containers[0].env[0]  {"name":"A"}`,
		"secret stringData.password (hidden) (hidden)", "secret stringData.pin (hidden) (hidden)",
	}
	whole, _ := json.Marshal(report)
	if !slices.Equal(got, want) || lines[0] != "a changed patch" || strings.Contains(string(whole), "qqq") || strings.Contains(string(whole), "www") {
		t.Errorf("%q\ngot  %q\nwant %q\n%s", lines, got, want, whole)
	}
}

func TestChangedSelectsWhatAChangeTouches(t *testing.T) {
	shared := together(gitModule("mono/one", "One", "package app\n\n#API", "package app\n\nimport \"example.com/mono/lib\"\n\n_l: lib\n#API"), gitModule("mono/two", "Two"),
		map[string]string{"mono/cue.mod/module.cue": "module: \"example.com/mono@v0\"\nlanguage: version: \"v0.16.0\"\n", "mono/lib/l.cue": "package lib\n"})
	delete(shared, "mono/one/cue.mod/module.cue")
	delete(shared, "mono/two/cue.mod/module.cue")
	tree := together(shared,
		map[string]string{
			".cuegate.yaml": "crds: {paths: [crds]}\npolicy: {admission: {paths: [admission]}}\n", "team/.cuegate.yaml": "search: none\n",
			"crds/bucket.yaml": bucketCRD, "admission/policy.yaml": "", "README.md": "",
		},
		gitModule("a", "Alpha", bucket("north")...), gitModule("a/nested", "Nested"), gitModule("team/c", "Gamma"),
		gitModule("b", "Beta", renders(`{apiVersion: "example.com/v1", kind: "Gamma"}`)...))
	const all = "a a/nested b mono/one mono/two team/c"
	repo := gittest.New(t)
	repo.Commit(tree)
	// A leading - deletes the file. Any other gets one more line.
	for file, want := range map[string]string{
		"README.md":               "",
		"a/tests/new.txtar":       "a",
		"-a/tests/basic.txtar":    "a",
		"a/crds/new.yaml":         "a",
		"a/nested/api.cue":        "a/nested",
		"crds/bucket.yaml":        "a",
		"-crds/bucket.yaml":       "a",
		"crds/README.md":          "",
		"admission/policy.yaml":   all,
		".cuegate.yaml":           all,
		"team/.cuegate.yaml":      "team/c",
		"-team/.cuegate.yaml":     "team/c",
		"team/c/api.cue":          "b team/c",
		"-team/c":                 "b",
		"mono/lib/l.cue":          "mono/one",
		"mono/two/transform.cue":  "mono/two",
		"mono/cue.mod/module.cue": "mono/one mono/two",
	} {
		if name, deleted := strings.CutPrefix(file, "-"); deleted {
			repo.Git("rm", "--quiet", "-r", name)
		} else {
			repo.Write(map[string]string{name: tree[name] + "\n"})
		}
		entries, err := check.List(t.Context(), lint.Options{Paths: []string{repo.Dir}, Base: "HEAD", Changed: true})
		var dirs []string
		for _, entry := range entries {
			dirs = append(dirs, entry.Dir)
		}
		if got := strings.Join(dirs, " "); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", file, got, err, want)
		}
		repo.Git("add", "--all")
		repo.Git("reset", "--quiet", "--hard")
	}
}

// BenchmarkChanged checks a repository of 100 modules, of which one has changed.
func BenchmarkChanged(b *testing.B) {
	repo := gittest.New(b)
	for i := range 100 {
		repo.Write(gitModule(fmt.Sprint("apis/m", i), fmt.Sprint("Kind", i)))
	}
	repo.Commit(nil)
	repo.Write(gitModule("apis/m0", "Kind0", tighten...))
	root := []string{repo.Dir}
	var files []string // as a hook names them
	for i := range 5000 {
		files = append(files, filepath.Join(repo.Dir, "apis", fmt.Sprint("m", i%100), fmt.Sprint(i, ".md")))
	}
	for name, options := range map[string]lint.Options{
		"all": {Paths: root}, "base": {Paths: root, Base: "HEAD"},
		"changed": {Paths: root, Base: "HEAD", Changed: true}, "files": {Paths: files, Base: "HEAD", Changed: true},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := rules.Check(b.Context(), options); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
