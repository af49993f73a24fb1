package cli

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/testtree"
	"github.com/cuegate/cuegate/lint"
)

// commitAll makes a folder a repository, if it is none, and commits all that it holds.
func commitAll(t *testing.T, dir string) {
	t.Helper()
	for _, args := range [][]string{{"init", "-q"}, {"add", "-A"}, {"commit", "-qm", "Edit"}} {
		git := exec.CommandContext(t.Context(), "git", args...)
		git.Dir = dir
		git.Env = isolation(t.TempDir())
		if output, err := git.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
}

func TestFindingsThatTheBaseHasAreMarked(t *testing.T) {
	t.Parallel()
	const misspelt = `
		a: {ready: "Ready", object: {apiVersion: "v1", kind: "ConfigMap", datta: {}}}
`
	files := maps.Clone(platform)
	delete(files, ".git/HEAD")
	files[".cuegate.yaml"] += "rules: {module/format: off}\n"
	files["other/other.cue"] = platformAPI("Other", "", misspelt)
	// Only the Widget's CRD, which lies elsewhere and does not change, shows this one.
	files["app/app.cue"] = strings.Replace(files["app/app.cue"], `"Widget", spec: size`, `"Widget", spec: sise`, 1)

	for name, c := range map[string]struct {
		file, old, new string
		fresh          []string
	}{
		"no change":              {file: "other/other.cue"},
		"lines move":             {file: "app/app.cue", old: "#API:", new: "// An app.\n\n#API:"},
		"one more of its kind":   {"other/other.cue", misspelt, misspelt + strings.Replace(misspelt, "a:", "b:", 1), []string{"other/other.cue"}},
		"a sibling gets tighter": {"db/db.cue", "<=5", "<=1", []string{"app/app.cue"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := testtree.New(t, files)
			commitAll(t, dir)
			save(t, filepath.Join(dir, c.file), strings.Replace(files[c.file], c.old, c.new, 1))
			got := cuegate(t, dir, nil, "check", "--base", "HEAD", "--accept-breaking", "--fail-on", "new-error", "--format", "json")
			var report lint.Report
			if err := json.Unmarshal([]byte(got.stdout), &report); err != nil {
				t.Fatalf("%v: %+v", err, got)
			}
			var existing, fresh []string
			for _, f := range report.Findings {
				switch {
				case f.Severity != lint.Error:
				case f.Existing:
					existing = append(existing, f.File)
				default:
					fresh = append(fresh, f.File)
				}
			}
			if len(existing) != 2 || !slices.Equal(fresh, c.fresh) || got.code != min(1, len(c.fresh)) {
				t.Errorf("existing %v, new %v: %+v", existing, fresh, got)
			}
		})
	}
}

func TestOnlyWhatAChangeDoesToACompositionIsNew(t *testing.T) {
	t.Parallel()
	replace := func(file, old, new string) func(*testing.T, string) {
		return func(t *testing.T, dir string) {
			path := filepath.Join(dir, file)
			text, err := os.ReadFile(path)
			if err != nil || !strings.Contains(string(text), old) {
				t.Fatalf("%s lacks %q: %v", file, old, err)
			}
			save(t, path, strings.Replace(string(text), old, new, 1))
		}
	}
	rename := func(t *testing.T, dir string) {
		if err := os.Rename(filepath.Join(dir, "composition.yaml"), filepath.Join(dir, "api.yaml")); err != nil {
			t.Fatal(err)
		}
	}
	for name, c := range map[string]struct {
		change func(*testing.T, string)
		code   int
	}{
		"its file is renamed":                    {rename, 0},
		"the same line fails for one more value": {replace("composition.yaml", "production:", "prod:"), 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS("../../examples/compositions/workspace")); err != nil {
				t.Fatal(err)
			}
			replace("definition.yaml", "development, production", "development, staging, production")(t, dir)
			commitAll(t, dir)
			c.change(t, dir)
			got := cuegate(t, dir, nil, "check", "--base", "HEAD", "--fail-on", "new-error")
			if got.code != c.code || !strings.Contains(got.stdout, "[render/failed]") {
				t.Errorf("%+v", got)
			}
		})
	}
}
