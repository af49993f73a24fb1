//go:build unix

package cli

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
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
	for _, name := range append(pages, "README.md", "CHANGELOG.md") {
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
