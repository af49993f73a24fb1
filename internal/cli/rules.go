package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

func rulesCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:               "rules [ID | FAMILY]",
		Short:             "List the rules, or explain one",
		Example:           "  cuegate rules\n  cuegate rules object/invalid",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(ruleIDs(), cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			chosen := rules.All()
			slices.SortFunc(chosen, func(a, b lint.Rule) int { return strings.Compare(a.ID, b.ID) })
			for _, name := range args {
				chosen = slices.DeleteFunc(chosen, func(rule lint.Rule) bool { return rule.ID != name && family(rule) != name })
				if len(chosen) == 0 {
					return fmt.Errorf("there is no rule %q%s", name, suggest.DidYouMean(name, ruleIDs()))
				}
			}
			return printRules(cmd.OutOrStdout(), format, chosen)
		},
	}
	choiceFlag(cmd, &format, "format", "text", "output format", "text", "json", "markdown")
	return cmd
}

func ruleIDs() []string {
	var ids []string
	for _, rule := range rules.All() {
		ids = append(ids, rule.ID)
	}
	return ids
}

func family(rule lint.Rule) string {
	name, _, _ := strings.Cut(rule.ID, "/")
	return name
}

func printRules(w io.Writer, format string, chosen []lint.Rule) error {
	switch rule := chosen[0]; {
	case format == "json":
		return json.NewEncoder(w).Encode(ruleList{Version: 1, Rules: chosen})
	case format == "markdown":
		_, err := io.WriteString(w, ruleReference(chosen))
		return err
	case len(chosen) == 1:
		_, err := io.WriteString(w, explanation(rule))
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, rule := range chosen {
		fmt.Fprintf(table, "%s\t%s\t%s\n", rule.ID, rule.Severity, rule.Summary)
	}
	return table.Flush()
}

func explanation(rule lint.Rule) string {
	text := fmt.Sprintf("%s (%s): %s\n\n%s\n", rule.ID, rule.Severity, rule.Summary, rule.Doc)
	for _, remedy := range remedies(rule) {
		text += "\n" + remedy + "\n"
	}
	for _, part := range exampleParts(rule.Example) {
		text += "\n" + part.title + "\n"
		for line := range strings.Lines(part.text) {
			text += "    " + line
		}
	}
	return text
}

func remedies(rule lint.Rule) []string {
	switch {
	case rule.CompositionRemedy != "":
		return []string{"Fix, in a Composition: " + rule.CompositionRemedy + ".", "Fix, in a CUE module: " + rule.Remedy + "."}
	case rule.Remedy != "":
		return []string{"Fix: " + rule.Remedy + "."}
	}
	return nil
}

// examplePart is a sentence, and the text that follows it.
type examplePart struct{ title, language, text string }

func exampleParts(example *lint.Example) []examplePart {
	if example == nil {
		return nil
	}
	var parts []examplePart
	for _, file := range example.Files {
		parts = append(parts, examplePart{"In `" + file.Name + "`:", languageOf(file.Name), file.Text})
	}
	for _, patch := range example.Changes {
		parts = append(parts, examplePart{"The change to `" + patch.Name + "`:", "diff", patch.Text})
	}
	parts = append(parts, examplePart{"`" + example.Command + "` reports:", "text", example.Output})
	for _, patch := range example.Fixes {
		parts = append(parts, examplePart{"The fix, in `" + patch.Name + "`:", "diff", patch.Text})
	}
	parts[0].title = strings.TrimSpace("Example. "+example.Intro) + " " + parts[0].title
	return parts
}

func languageOf(file string) string {
	if extension := path.Ext(file); slices.Contains([]string{".cue", ".json", ".yaml"}, extension) {
		return extension[1:]
	}
	return "text"
}

type ruleList struct {
	Version int         `json:"version"`
	Rules   []lint.Rule `json:"rules"`
}

const referenceIntro = "# Rules\n\n<!-- Written by `make docs`, from the rules. -->\n\n" +
	"`cuegate rules ID` prints the same. A severity is the rule's usual one: a single finding may have a lower or higher one,\n" +
	"and [the configuration](configuration.md) can change it.\n\n" +
	"Each example is a test: the output is real, and the finding is gone after the fix. Only the files that matter are shown.\n" +
	"`templates/app.yaml` is the template of a function-go-templating step, in a Composition for the namespaced XR `App`.\n" +
	"A rule on composed resources applies alike to Compositions, CUE modules and ServiceBundles.\n\n" +
	"| Word | Means |\n|---|---|\n" +
	"| API | An XRD with one Composition, a CUE module, or a ServiceBundle |\n" +
	"| Module, transform | [An API written in CUE](cue.md), and its `out` field, which computes the resources. `#API`, `#Spec` and `#Status` give its XRD |\n" +
	"| Render | One run of the pipeline, or of the module, for one XR |\n" +
	"| Resource key | A composed resource's name within its XR, as in `crossplane.io/composition-resource-name`. Findings quote it after the kind |\n" +
	"| Ready hint | The `ready` field of a resource in a module |\n" +
	"| Fixture, golden | [A test](fixtures.md) with an XR and what it must render; a stored expected output. An example XR counts as a fixture |\n" +
	"| Generated XR | One that cuegate [makes up](search.md) from the XRD |\n" +
	"| Base | The revision that [a change](changes.md) is compared with |\n" +
	"| Component contract | A file that lists [what a container needs](components.md): CRDs, Secrets, variables and flags |\n"

// ruleReference is docs/rules.md.
func ruleReference(chosen []lint.Rule) string {
	var text strings.Builder
	text.WriteString(referenceIntro)
	for i, rule := range chosen {
		if i == 0 || family(rule) != family(chosen[i-1]) {
			fmt.Fprintf(&text, "\n## %s\n", family(rule))
		}
		fmt.Fprintf(&text, "\n### `%s`\n\n**%s** (%s). %s\n", rule.ID, rule.Summary, rule.Severity, rule.Doc)
		for _, remedy := range remedies(rule) {
			fmt.Fprintf(&text, "\n%s\n", remedy)
		}
		for _, part := range exampleParts(rule.Example) {
			fmt.Fprintf(&text, "\n%s\n\n%s", part.title, report.Fenced(part.language, part.text))
		}
	}
	return text.String()
}
