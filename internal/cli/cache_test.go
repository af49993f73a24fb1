package cli

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/testtree"
)

// platform is APIs below one cue.mod: app imports a shared package, nests db, and composes a Widget.
var platform = map[string]string{
	".git/HEAD":          "ref: refs/heads/main\n",
	"cue.mod/module.cue": "module: \"example.com/platform@v0\"\nlanguage: version: \"v0.16.0\"\n",
	".cuegate.yaml":      "search: none\ncrds: {paths: [schemas]}\n",
	"shared/shared.cue":  "package shared\n\nsize: 2\n",
	"schemas/widget.yaml": `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.acme.example},
  spec: {group: acme.example, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer, maximum: 5}}}}}}}]}}`,
	"app/app.cue": platformAPI("App", `import "example.com/platform/shared"`, `
		db: {ready: "Ready", object: {apiVersion: "example.com/v1", kind: "Db", spec: size: shared.size}}
		widget: {ready: "Ready", object: {apiVersion: "acme.example/v1", kind: "Widget", spec: size: shared.size}}`),
	"db/db.cue":           platformAPI("Db", "", ""),
	"other/other.cue":     platformAPI("Other", "", ""),
	"app/tests/a.txtar":   platformFixture,
	"db/tests/a.txtar":    platformFixture,
	"other/tests/a.txtar": platformFixture,
}

const platformFixture = "-- xr.yaml --\nmetadata: {name: demo}\nspec: {size: 1}\n-- want.cue --\nresources: {}\n"

func platformAPI(kind, imports, resources string) string {
	return fmt.Sprintf(`package api
%s
#API: {group: "example.com", version: "v1", kind: %q, plural: "%ss"}
#Spec: size: int & >=0 & <=5
out: {
	input: {spec: #Spec, metadata: {...}}
	resources: {%s}
}
`, imports, kind, strings.ToLower(kind), resources)
}

func TestACachedReportEqualsAFreshOne(t *testing.T) {
	t.Parallel()
	dir := testtree.New(t, platform)
	// Each edit is undone when it is made again. An empty old text stands for a file that is absent.
	edits := []struct{ file, old, new string }{
		{"shared/shared.cue", "size: 2", "size: 9"},
		{"shared/more.cue", "", "package shared\n\nsize: string\n"},
		{"db/db.cue", "<=5", "<=1"},
		{"db/db.cue", `kind: "Db"`, `kind: "Store"`},
		{"other/other.cue", `kind: "Other"`, `kind: "App"`},
		{"schemas/widget.yaml", "maximum: 5", "maximum: 1"},
		{"app/tests/a.txtar", "size: 1", "size: 7"},
		{"db/tests/b.txtar", "", "-- xr.yaml --\nspec: {}\n"},
		{"app/.cuegate.yaml", "", "search: none\nrules: {module/format: off}\n"},
		{"root.cue", "", "package api\n\n#Spec: size: >=2\n"},
	}
	applied := map[int]bool{}
	cache := []string{"CUE_CACHE_DIR=" + t.TempDir()}
	random := rand.New(rand.NewPCG(16, 1))
	reports := map[string]bool{}
	for _, i := range slices.Concat(random.Perm(len(edits)), random.Perm(len(edits))) {
		edit, path := edits[i], filepath.Join(dir, edits[i].file)
		if applied[i] {
			edit.old, edit.new = edit.new, edit.old
		}
		applied[i] = !applied[i]
		text, _ := os.ReadFile(path)
		save(t, path, strings.Replace(string(text), edit.old, edit.new, 1))
		if edit.new == "" {
			if err := os.Remove(path); err != nil {
				t.Fatal(err)
			}
		}
		cached, fresh := cuegate(t, dir, cache, "check", "--format", "json"), cuegate(t, dir, cache, "check", "--format", "json", "--no-cache")
		if cached != fresh {
			t.Fatalf("after the edit of %s, the cache gives\n%+v\nand a fresh check\n%+v", edit.file, cached, fresh)
		}
		reports[fresh.stdout] = true
	}
	if len(reports) < len(edits) {
		t.Errorf("the edits gave only %d different reports", len(reports))
	}
}

// entries lists the cached results.
func entries(t *testing.T, cacheDir string) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(cacheDir, "cuegate", "results", "*"))
	all := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all[path] = string(data)
	}
	return all
}

func TestOnlyTheDependentsOfAnEditAreChecked(t *testing.T) {
	t.Parallel()
	files := maps.Clone(platform)
	delete(files, ".git/HEAD")
	dir, cacheDir := testtree.New(t, files), t.TempDir()
	run := func(program string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env = dir, command(t, dir, []string{"CUE_CACHE_DIR=" + cacheDir}).Env
		output, _ := cmd.Output()
		return string(output)
	}
	run("git", "init", "-q")
	run("git", "add", "-A")
	run("git", "commit", "-qm", "Start")
	run("cuegate", "check")
	for file, want := range map[string]string{"other/other.cue": "other", "db/db.cue": "app db", "shared/shared.cue": "app", "schemas/widget.yaml": "app"} {
		before := entries(t, cacheDir)
		comment := map[string]string{".cue": "\n// note\n", ".yaml": "\n# note\n"}[filepath.Ext(file)]
		save(t, filepath.Join(dir, file), files[file]+comment)
		run("cuegate", "check")
		checked := 0
		for path, data := range entries(t, cacheDir) {
			if before[path] != data {
				checked++
			}
		}
		if checked != len(strings.Fields(want)) {
			t.Errorf("%s: %d modules were checked again, want %s", file, checked, want)
		}
		if got := strings.Join(strings.Fields(run("cuegate", "list", "--changed", "--base", "HEAD")), " "); got != want {
			t.Errorf("%s: --changed selects %q, want %q", file, got, want)
		}
		run("git", "add", "-A")
		if got := strings.Count(run("cuegate", "check", "--staged", "--format", "json"), `"dir"`); got != len(strings.Fields(want)) {
			t.Errorf("%s: --staged checks %d modules, want %s", file, got, want)
		}
		run("git", "commit", "-qm", "Edit")
	}
}

func TestACacheInTheRepositoryIsNotUsed(t *testing.T) {
	t.Parallel()
	dir := testtree.New(t, platform)
	cuegate(t, dir, nil, "check", "other", "--cache-dir", ".cache")
	if found := entries(t, filepath.Join(dir, ".cache")); len(found) > 0 {
		t.Errorf("%d results were stored", len(found))
	}
}

func TestModulesOfTwoKubernetesVersionsInOneRun(t *testing.T) {
	t.Parallel()
	files := maps.Clone(platform)
	files["db/.cuegate.yaml"] = "kubernetes: \"1.35\"\n"
	got := cuegate(t, testtree.New(t, files), nil, "check", "--search", "none")
	if got.stderr != "" || strings.Contains(got.stdout, "config/invalid") || !strings.Contains(got.stdout, "3 modules, 3 fixtures") {
		t.Errorf("%+v", got)
	}
}
