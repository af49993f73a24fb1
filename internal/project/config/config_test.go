package config

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/testing/testtree"
)

func parseText(text string) (*Config, error) {
	return parse(yamlfile.Text{File: filepath.FromSlash("/repo/" + FileName), Data: []byte(text)})
}

func TestRefusedSettings(t *testing.T) {
	for text, want := range map[string]string{
		"version: 2":                            ":1:10: version is 2, but must be one of: 1",
		"kubernetes: 1.20":                      "must be one of: 1.32",
		"serach: deep":                          `did you mean "search"?`,
		"Search: deep":                          `did you mean "search"?`,
		"search: deeper":                        "must be one of: none, default, deep",
		"exclude: vendor":                       "expected a list, found text",
		"exclude: ['[a']":                       "not a valid glob",
		"rules:\n  a/b: warn":                   ":2:8: ",
		"rules:\n  a/b:":                        ":2:3: a/b has no severity",
		"rules:\n  a/b: off\n  a/b: error":      ":3:3: the key",
		"overrides:\n- rules: {a/b: off}":       "an override needs paths",
		"overrides:\n- paths: [a]\n  rule: {}":  ":3:3: unknown field",
		"- search":                              "expected a mapping",
		"search: none\n---\nkubernetes: '1.35'": ":3:1: a second YAML document",
	} {
		if _, err := parseText(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestKubernetesAsPeopleWriteIt(t *testing.T) {
	for _, text := range []string{"kubernetes: 1.35", `kubernetes: "1.35"`, "---\nkubernetes: v1.35 # ours\n"} {
		if c, err := parseText(text); err != nil || c.Kubernetes != "1.35" {
			t.Errorf("%q: got %+v, %v", text, c, err)
		}
	}
}

func TestFindTakesTheNearestFile(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{FileName: "search: none", "a/" + FileName: "# defaults", "b/.cuegate.yml": "search: deep"} {
		if err := source.WriteFile(filepath.Join(root, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	for dir, want := range map[string]string{"c/d": "none", "a/d": ""} {
		if c, err := Find(filepath.Join(root, dir)); err != nil || c.Search != want {
			t.Errorf("%s: got %+v, %v", dir, c, err)
		}
	}
	if _, err := Find(filepath.Join(root, "b")); err == nil || !strings.Contains(err.Error(), "name it "+FileName) {
		t.Errorf("got %v", err)
	}
}

// The last entry whose paths match decides, and within one entry a rule beats its family.
func TestSeverityPrecedence(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	globs := []string{"apis", "./apis/web/", "apis/*/api.cue", "**/*.cue", "api", "apis/db", "*.cue"}
	const matching = 4
	for range 300 {
		want := ""
		rules := func(applies bool) string {
			var entries []string
			for _, id := range []string{"xrd/*", "xrd/drift", "xrd/names"} {
				if r.IntN(2) == 0 {
					severity := []string{"error", "warning", "notice", Off}[r.IntN(4)]
					entries = append(entries, id+": "+severity)
					if applies && id != "xrd/names" {
						want = severity
					}
				}
			}
			slices.Reverse(entries)
			return "{" + strings.Join(entries, ", ") + "}"
		}
		text := "rules: " + rules(true) + "\noverrides:\n"
		for range r.IntN(4) {
			i := r.IntN(len(globs))
			text += fmt.Sprintf("- {paths: [%q], rules: %s}\n", globs[i], rules(i < matching))
		}
		c, err := parseText(text)
		if err != nil {
			t.Fatal(text, err)
		}
		if got := c.Severity("xrd/drift", filepath.FromSlash("/repo/apis/web/api.cue")); got != want {
			t.Fatalf("%sgot %q, want %q", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("version: 1\nkubernetes: 1.34\nexclude: [a/**]\nrules: {a/*: off}\noverrides:\n- {paths: [b], rules: {a/b: error}}\n")
	f.Add("crds: {paths: [a], packages: [b]}\nrbac: {granted: ['*']}\npolicy: {}\ncontracts: {images: [a]}\nbundles: {files: [a]}\npublish: {}\n")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := parseText(text)
		if err != nil {
			if placed, ok := errors.AsType[*source.Error](err); !ok || placed.Place.Line < 1 {
				t.Fatalf("no line in %v", err)
			}
		} else if got := c.Severity("a/b", "/repo/b"); !slices.Contains([]string{"", "error", "warning", "notice", Off}, got) {
			t.Fatalf("the severity is %q", got)
		}
	})
}

func TestFindStopsAtTheGitRoot(t *testing.T) {
	root := testtree.New(t, map[string]string{FileName: "search: none", "repo/.git/HEAD": "", "repo/a/" + FileName: "search: deep"})
	if c, err := Find(filepath.Join(root, "repo", "b")); err != nil || c.File != "" {
		t.Errorf("got %+v, %v", c, err)
	}
	if c, err := Find(filepath.Join(root, "repo", "a")); err != nil || len(c.Layers()) != 1 {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestEveryPolicySettingCanBeLoosened(t *testing.T) {
	looser := map[string][2]string{
		"allowedKinds":        {"[A]", "[A, B]"},
		"forbiddenKinds":      {"[A, B]", "[A]"},
		"forbidClusterScoped": {"true", "false"},
		"forbidSecretValues":  {"true", "false"},
		"allowedHosts":        {"[a.example]", "[]"},
		"reservedLabels":      {`{a: ""}`, "{a: b}"},
		"reservedAnnotations": {"{a: b}", "{}"},
		"maxReplicas":         {"2", "3"},
		"maxStorage":          {"900Mi", "1Gi"},
		"podSecurity":         {"restricted", "baseline"},
		"admission":           {"{paths: [a, b]}", "{paths: [a]}"},
	}
	for field := range reflect.TypeFor[Policy]().Fields() {
		key := field.Tag.Get("json")
		strict, _ := parseText(fmt.Sprintf("policy: {%s: %s}", key, looser[key][0]))
		loose, _ := parseText(fmt.Sprintf("policy: {%s: %s}", key, looser[key][1]))
		if got := Loosenings(strict, loose); len(got) != 1 || got[0].Description != "loosens policy."+key {
			t.Errorf("loosening %s gives %v", key, got)
		}
		if got := Loosenings(loose, strict); len(got) > 0 {
			t.Errorf("tightening %s gives %v", key, got)
		}
	}
}

func TestFindRefusesAPathOutOfTheRepository(t *testing.T) {
	for _, setting := range []string{"crds: {paths: [%s]}", "policy: {admission: {paths: [%s]}}", "bundles: {stdlib: %s}"} {
		root := testtree.New(t, map[string]string{"outside/a.yaml": "", "repo/.git/HEAD": ""})
		find := func(path string) error {
			if err := source.WriteFile(filepath.Join(root, "repo", FileName), fmt.Appendf(nil, setting, path)); err != nil {
				t.Fatal(err)
			}
			_, err := Find(filepath.Join(root, "repo", "apis"))
			return err
		}
		for _, path := range []string{"../outside", filepath.ToSlash(filepath.Join(root, "outside")), "./.git"} {
			if err := find(path); err == nil || !strings.Contains(err.Error(), "leads out of the repository") {
				t.Errorf("%s with %s: got %v", setting, path, err)
			}
		}
		release := source.Allow(filepath.Join(root, "outside"))
		if err := errors.Join(find("../outside"), find("./inside")); err != nil {
			t.Errorf("%s: %v", setting, err)
		}
		release()
	}
}
