// Package layout holds the test of the import direction.
package layout

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/cuegate/cuegate/"

var bans = []struct {
	from   string
	banned []string
	reason string
}{
	{"contract", []string{module}, "the contract depends on nothing of ours"},
	{"engine", []string{module + "fixtures", module + "lint", module + "function", module + "publish", module + "internal/oci", "k8s.io/"},
		"the engine is the same small code in CI and in the cluster"},
	{"fixtures", []string{module + "lint", module + "internal/stage", "k8s.io/kubernetes"}, "fixtures need only the engine"},
	{"function", []string{module + "lint", module + "publish", "k8s.io/kubernetes"}, "the function judges nothing"},
	{"cmd/cuegate-function", []string{module + "lint", module + "publish", module + "internal/cli", "k8s.io/kubernetes"}, "the image links no linter"},
	{"publish", []string{module + "lint", module + "internal/cli", "k8s.io/kubernetes"}, "artifacts are built with no linter"},
	{"lint", []string{module + "engine", module + "internal/check", "k8s.io/"}, "options and findings are plain data"},
	{"internal/check", []string{module + "lint/rules", module + "internal/report"}, "the checker knows no rule and no printer"},
	{"lint/rules", []string{module + "internal/cli", module + "internal/github", module + "internal/action", module + "internal/report"},
		"a finding is data, and showing it is someone else's job"},
}

func TestImportsPointOneWay(t *testing.T) {
	for _, ban := range bans {
		output, err := exec.CommandContext(t.Context(), "go", "list", "-deps", module+ban.from).Output()
		if err != nil {
			t.Fatalf("%s: %v", ban.from, err)
		}
		for _, used := range strings.Fields(string(output)) {
			if used != module+ban.from && slices.ContainsFunc(ban.banned, func(prefix string) bool { return strings.HasPrefix(used, prefix) }) {
				t.Errorf("%s reaches %s, but %s", ban.from, used, ban.reason)
				break
			}
		}
	}
}
