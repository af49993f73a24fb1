package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/testtree"
	"github.com/cuegate/cuegate/lint"
)

// hog needs too much memory where spec.size is large.
func hog(size string) string {
	text := platformAPI("Other", `import "list"`, `
		a: {ready: "Ready", object: {apiVersion: "v1", kind: "ConfigMap", data: n: "\(len(_all))"}}
		b: {ready: "Ready", object: {apiVersion: "v1", kind: "ConfigMap", datta: {}}}`)
	return strings.Replace(text, "int & >=0 & <=5", size, 1) + "_all: [if out.input.spec.size > 9999 for i in list.Range(0, 1e9, 1) {i}]\n"
}

func findingsOf(t *testing.T, got outcome) (found []string, modules int) {
	t.Helper()
	var report lint.Report
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil {
		t.Fatalf("%v: %+v", err, got)
	}
	for _, f := range report.Findings {
		found = append(found, fmt.Sprintf("%s %s %s: %s", f.Severity, f.Rule, f.File, f.Message))
	}
	for _, module := range report.Modules {
		modules += min(1, module.Fixtures)
	}
	return found, modules
}

func TestARunawayCostsOnlyItsOwnInput(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ size, fixture, want string }{
		"unbounded": {"int & >=0", "1", `^warning render/runaway other/other.cue: the render in which spec.size is \d+ needs more memory`},
		"bounded":   {"int & >=0 & <=10000", "1", `^error render/runaway other/other.cue: the render in which spec.size is 10000 needs more memory`},
		"fixture":   {"int & >=0", "10000", `^error render/runaway other/tests/b.txtar: fixture "b" needs more memory`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := maps.Clone(platform)
			files["other/other.cue"] = hog(c.size)
			files["other/tests/b.txtar"] = strings.Replace(platformFixture, "size: 1", "size: "+c.fixture, 1)
			found, modules := findingsOf(t, cuegate(t, testtree.New(t, files), nil, "check", "--search", "default", "--max-memory", "128", "--timeout", "5m", "--format", "json"))
			for _, want := range []string{c.want, `^error object/invalid other/other.cue: .*datta`} {
				if !slices.ContainsFunc(found, regexp.MustCompile(want).MatchString) {
					t.Errorf("no finding matches %s in:\n%s", want, strings.Join(found, "\n"))
				}
			}
			if modules != 3 {
				t.Errorf("%d modules were checked", modules)
			}
		})
	}
}

func TestABaseThatRunsOutOfMemoryIsANotice(t *testing.T) {
	t.Parallel()
	dir := starter(t)
	save(t, filepath.Join(dir, "big.cue"), "package api\n\nimport \"list\"\n\n_all: list.Range(0, 1e9, 1)\n")
	commitAll(t, dir)
	if err := os.Remove(filepath.Join(dir, "big.cue")); err != nil {
		t.Fatal(err)
	}
	got := cuegate(t, dir, nil, "check", "--base", "HEAD", "--search", "none", "--max-memory", "128", "--timeout", "5m")
	if got.code != 0 || !regexp.MustCompile(`notice: .*needs more memory.*change/unreviewed`).MatchString(got.stdout) {
		t.Errorf("%+v", got)
	}
}
