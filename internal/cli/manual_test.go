//go:build unix

package cli

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/testing/manualtest"
)

// The companions of the manual's pages. Those in e2e need more than Go and git.
const (
	companions    = "internal/cli/testdata/manual/*.md"
	e2eCompanions = "e2e/testdata/manual/*.md"
)

func TestTheManualsSessions(t *testing.T) {
	manual := manualtest.Read(t, "../..")
	for _, page := range manual.Pages {
		t.Run(page.Name(), func(t *testing.T) {
			t.Parallel()
			manual.Run(t, page)
		})
	}
}

func TestTheManualsSnippets(t *testing.T) {
	manual := manualtest.Read(t, "../..")
	for _, companion := range manual.Documents(t, companions) {
		t.Run(companion.Name(), func(t *testing.T) {
			t.Parallel()
			manual.Run(t, companion)
		})
	}
}

func TestTheManualHasNoBlockThatNothingRuns(t *testing.T) {
	manual := manualtest.Read(t, "../..")
	for _, name := range manual.Unused(slices.Concat(manual.Documents(t, companions), manual.Documents(t, e2eCompanions))) {
		t.Errorf("nothing runs %s: make it a console block, or include it in %s or %s", name, companions, e2eCompanions)
	}
}

func TestTheRuleReferenceIsCurrent(t *testing.T) {
	reference, err := source.ReadText("../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	if got := cuegate(t, ".", nil, "rules", "--format", "markdown"); got.stdout != string(reference) {
		t.Error("docs/rules.md is stale; run `make docs`")
	}
}

func TestTheManualsTextNamesOnlyCommandsAndFlagsThatExist(t *testing.T) {
	commandInText := regexp.MustCompile("`cuegate ([a-z][^`|\n]*)[`|]")
	for _, page := range manualtest.Read(t, "../..").Pages {
		for _, m := range commandInText.FindAllStringSubmatch(page.Text, -1) {
			cmd, args, err := newRoot().Find(strings.Fields(m[1]))
			if err != nil {
				t.Errorf("%s: %s: %v", page.Path, m[0], err)
				continue
			}
			cmd.InitDefaultHelpFlag()
			for _, arg := range args {
				flag, isFlag := strings.CutPrefix(arg, "--")
				flag, _, _ = strings.Cut(flag, "=")
				if isFlag && cmd.Flag(flag) == nil {
					t.Errorf("%s: %s: there is no %s", page.Path, m[0], arg)
				}
			}
		}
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
