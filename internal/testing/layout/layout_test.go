// Package layout holds the test of the import direction.
package layout

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/cuegate/cuegate/"

// ban forbids imports. A name that has no dot is one of ours, and stands for the packages below it too.
type ban struct {
	from, banned []string
	reason       string
}

// These hold for all that a package links.
var linkBans = []ban{
	{[]string{"engine"}, []string{"fixtures", "lint", "function", "publish", "internal/registry", "internal/simulate", "k8s.io"},
		"the engine is the same small code in CI and in the cluster"},
	{[]string{"fixtures"}, []string{"lint", "k8s.io/kubernetes"}, "fixtures need only the engine"},
	{[]string{"function", "cmd/cuegate-function"}, []string{"lint", "publish", "internal/simulate", "k8s.io/kubernetes"}, "the function validates nothing"},
	{[]string{"publish", "internal/action"}, []string{"lint/rules", "lint/internal"}, "they are given the check as a function"},
	{[]string{"internal/data"}, []string{"lint", "engine", "internal/kube", "internal/project", "internal/renderer", "cuelang.org"}, "everything builds on it"},
	{[]string{"internal/simulate", "internal/renderer"}, []string{"lint/internal", "lint/rules"}, "they work out facts, and rules judge them"},
	{[]string{"lint/internal/check"}, []string{"lint/rules", "lint/internal/rules"}, "the driver knows no rule"},
	{[]string{"lint"}, []string{"internal/action", "internal/report", "publish", "function"}, "a finding is data, and showing it is someone else's job"},
}

// These hold for what a package imports itself. All of them reach CUE through the renderers' loader.
var importBans = []ban{
	{
		[]string{"internal/kube", "lint/internal/search", "lint/internal/lifecycle", "lint/internal/review", "lint/internal/workload", "lint/internal/rules/object"},
		[]string{"cuelang.org", "engine", "internal/renderer/cuemodule", "internal/renderer/composition"},
		"what checks objects, searches or reviews must work for every renderer",
	},
}

// listing maps each of our packages to what `go list` gives for a field of it.
func listing(t *testing.T, field string) map[string][]string {
	t.Helper()
	format := `{{.ImportPath}} {{join .` + field + ` " "}}`
	output, err := exec.CommandContext(t.Context(), "go", "list", "-f", format, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(output), module, "")) {
		words := strings.Fields(line)
		packages[words[0]] = words[1:]
	}
	return packages
}

func under(path string, roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

func enforce(t *testing.T, packages map[string][]string, bans []ban) {
	t.Helper()
	for _, ban := range bans {
		for _, root := range ban.from {
			guarded := false
			for name, used := range packages {
				if !under(name, []string{root}) {
					continue
				}
				guarded = true
				if i := slices.IndexFunc(used, func(path string) bool { return under(path, ban.banned) }); i >= 0 {
					t.Errorf("%s uses %s, but %s", name, used[i], ban.reason)
				}
			}
			if !guarded {
				t.Errorf("there is no package at or below %s, so its ban guards nothing", root)
			}
		}
	}
}

func TestImportsPointOneWay(t *testing.T) {
	enforce(t, listing(t, "Deps"), linkBans)
	enforce(t, listing(t, "Imports"), importBans)
}
