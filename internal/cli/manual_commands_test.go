//go:build unix

package cli

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/cuegate/cuegate/internal/project/config"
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
	commandOnALine = regexp.MustCompile(`(?m)^(?:    |\$ |\w+=\S+ )?(cuegate (?:check|test|diff|list|init|lib|generate|render|validate|compare|convert|publish|verify|function|crds|contract)\b.*?) *(?:#.*)?$`)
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

// elsewhere are the commands that need a third party's package or image, or a cluster, or that do not end.
// Tests of their own set those up.
var elsewhere = regexp.MustCompile(`^cuegate (crds pull|contract|function|check --live)\b`)

// Only console blocks are run, so a command in another kind of block could go stale unnoticed.
func TestTheManualsCommandsAreInSessions(t *testing.T) {
	for _, name := range pages(t) {
		// The first is how to install and run cuegate, and the second is for contributors.
		if name == "README.md" || name == "docs/architecture.md" {
			continue
		}
		for _, m := range commandOnALine.FindAllStringSubmatch(page(t, name), -1) {
			if !strings.HasPrefix(m[0], "$ ") && !elsewhere.MatchString(m[1]) {
				t.Errorf("%s: put this into a console block: %s", name, m[1])
			}
		}
	}
}

func TestTheManualsSettingsAreValid(t *testing.T) {
	isSettings, found := regexp.MustCompile(`^(#.*\n)*(changes|crds|functions|policy|contracts|bundles|publish|rules|search|rbac):`), 0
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
