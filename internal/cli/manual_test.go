//go:build unix

package cli

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
)

func page(t *testing.T, name string) string {
	t.Helper()
	text, err := source.ReadText(filepath.Join("..", "..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func blocks(text, language string) []string {
	var found []string
	for _, m := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(text, -1) {
		found = append(found, m[1])
	}
	return found
}

// The console blocks of a page are one shell session, in which … stands for any text.
func TestTheManualsSessions(t *testing.T) {
	for _, name := range []string{"README.md", "docs/walkthrough.md"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := strings.Join(blocks(page(t, name), "console"), "")
			script := ""
			for _, m := range regexp.MustCompile(`(?m)^\$ (.*)$`).FindAllStringSubmatch(want, -1) {
				script += "cat <<'END'\n" + m[0] + "\nEND\n" + m[1] + "\n"
			}
			registry := registrytest.New(t, registrytest.Options{})
			shell := exec.CommandContext(t.Context(), "sh", "-c", script)
			shell.Dir = t.TempDir()
			shell.Env = append(isolation(t.TempDir()), "PATH="+os.Getenv("PATH"), "REGISTRY="+registry.Host, "CUEGATE_FUNCTION_BINARY="+releasetest.ELF(t, elf.EM_X86_64))
			output, _ := shell.CombinedOutput() // a session may end on a finding
			got := strings.ReplaceAll(string(output), registry.Host, "$REGISTRY")
			pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*?") + "$"
			if script == "" || !regexp.MustCompile(pattern).MatchString(got) {
				t.Errorf("the session went:\n%s", got)
			}
		})
	}
}

func TestTheRuleReferenceIsCurrent(t *testing.T) {
	if got := cuegate(t, ".", nil, "rules", "--format", "markdown"); got.stdout != page(t, "docs/rules.md") {
		t.Error("docs/rules.md is stale; run `make docs`")
	}
}

func TestTheManualsConfigurationIsValid(t *testing.T) {
	dir := starter(t)
	save(t, filepath.Join(dir, config.FileName), blocks(page(t, "docs/configuration.md"), "yaml")[0])
	if got := cuegate(t, dir, nil, "check", "--search", "none"); got.code != 0 {
		t.Errorf("%+v", got)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	t.Chdir(filepath.Join("..", ".."))
	pages, _ := filepath.Glob("docs/*.md")
	link, punctuation := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`), regexp.MustCompile(`[^\w \n#-]`)
	for _, name := range append(pages, "README.md") {
		text, _ := source.ReadText(name)
		for _, m := range link.FindAllStringSubmatch(string(text), -1) {
			target := filepath.Join(filepath.Dir(name), m[1])
			if m[1] == "" {
				target = name
			}
			linked, _ := source.ReadText(target)
			headings := strings.ReplaceAll(strings.ToLower(punctuation.ReplaceAllString(string(linked), "")), " ", "-")
			if !source.Exists(target) || m[2] != "" && !regexp.MustCompile(`(?m)^#+-#?`+m[2]+`$`).MatchString(headings) {
				t.Errorf("%s links to %s", name, m[0])
			}
		}
	}
}
