//go:build unix

package cli

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
)

func pages(t *testing.T) []string {
	t.Helper()
	paths, _ := filepath.Glob("../../docs/*.md")
	names := []string{"README.md"}
	for _, path := range paths {
		names = append(names, "docs/"+filepath.Base(path))
	}
	return names
}

var (
	commandInText  = regexp.MustCompile("`cuegate ([a-z][^`\n]*)`")
	commandOnALine = regexp.MustCompile(`(?m)^(?:    )?(cuegate (?:check|test|diff|list|init|lib|generate|render|validate|convert|publish|verify|crds|contract)\b.*?) *(?:#.*)?$`)
)

func TestTheManualNamesOnlyCommandsAndFlagsThatExist(t *testing.T) {
	for _, name := range pages(t) {
		text := page(t, name)
		for _, m := range append(commandInText.FindAllStringSubmatch(text, -1), commandOnALine.FindAllStringSubmatch(text, -1)...) {
			line, _, _ := strings.Cut(strings.TrimPrefix(m[1], "cuegate "), "|")
			root := newRoot()
			root.InitDefaultCompletionCmd()
			cmd, args, err := root.Find(strings.Fields(line))
			if err != nil {
				t.Errorf("%s: %s: %v", name, m[0], err)
				continue
			}
			cmd.InitDefaultHelpFlag()
			for _, arg := range args {
				flag, isFlag := strings.CutPrefix(arg, "--")
				flag, _, _ = strings.Cut(flag, "=")
				if isFlag && !slices.ContainsFunc([]*pflag.FlagSet{cmd.Flags(), cmd.InheritedFlags()}, func(set *pflag.FlagSet) bool { return set.Lookup(flag) != nil }) {
					t.Errorf("%s: %s: there is no %s", name, m[0], arg)
				}
			}
		}
	}
}

// elsewhere are the commands that need a third party's package or image, or a cluster. Tests of their own set those up.
var elsewhere = regexp.MustCompile(`^cuegate (crds pull|contract) `)

// Each command that a page gives on a line of its own succeeds, in a repository with the folders that the pages name.
func TestTheManualsCommandsSucceed(t *testing.T) {
	const setUp = `set -e
git init -q shop && cd shop
cuegate init apis/web --kind Web --module example.com/web@v1
cuegate init apis/db --kind Database
mkdir examples && cp -R "$EXAMPLES/postgresql" examples
git add -A && git commit -qm first && git update-ref refs/remotes/origin/main HEAD
`
	examples, _ := filepath.Abs("../../examples")
	for _, name := range pages(t) {
		var lines []string
		for _, m := range commandOnALine.FindAllStringSubmatch(page(t, name), -1) {
			switch line := m[1]; {
			case strings.Contains(line, "--xrd"): // the first run writes the golden, and fails so that it is reviewed
				lines = append(lines, line+" || "+line)
			case !elsewhere.MatchString(line):
				lines = append(lines, line)
			}
		}
		if lines == nil {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			script := setUp
			// That page works within one module.
			if name == "docs/publish.md" {
				script += "cd .. && git init -q web && cd web && cuegate init --kind Web --module example.com/web@v1 && git add -A && git commit -qm first\n"
			}
			registry := registrytest.New(t, registrytest.Options{})
			script += "set -x\n" + strings.ReplaceAll(strings.Join(lines, "\n"), "registry.example", registry.Host)
			shell := exec.CommandContext(t.Context(), "sh", "-c", script)
			shell.Dir = t.TempDir()
			shell.Env = append(isolation(t.TempDir()), "PATH="+os.Getenv("PATH"), "EXAMPLES="+examples,
				"CUE_REGISTRY="+registry.Host+"/platform+insecure", "CUEGATE_FUNCTION_BINARY="+releasetest.ELF(t, elf.EM_X86_64))
			if output, err := shell.CombinedOutput(); err != nil {
				t.Errorf("%v:\n%s", err, output)
			}
		})
	}
}

func TestTheManualsSettingsAreValid(t *testing.T) {
	isSettings, found := regexp.MustCompile(`^(#.*\n)*(crds|policy|contracts|bundles|publish|rules|search|rbac):`), 0
	for _, name := range pages(t) {
		for _, block := range slices.DeleteFunc(blocks(page(t, name), "yaml"), func(block string) bool { return !isSettings.MatchString(block) }) {
			dir := t.TempDir()
			save(t, filepath.Join(dir, config.FileName), block)
			if _, err := config.Find(dir); err != nil {
				t.Errorf("%s: %v", name, err)
			}
			found++
		}
	}
	if found == 0 {
		t.Error("no page shows a setting")
	}
}
