package cli

import (
	"encoding/json"
	"fmt"
	"io"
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
	if rule.Remedy != "" {
		text += "\nfix: " + rule.Remedy + "\n"
	}
	for _, part := range exampleParts(rule.Example, "%s") {
		text += "\n" + part.title + "\n\n"
		for line := range strings.Lines(part.text) {
			text += "    " + line
		}
	}
	return text
}

type examplePart struct{ title, text string }

// exampleParts returns nothing for a rule with no example. The format sets a name as code.
func exampleParts(example *lint.Example, code string) []examplePart {
	if example == nil {
		return nil
	}
	parts := []examplePart{{fmt.Sprintf("For example, in "+code+":", example.File), example.Input}}
	if example.Before != "" {
		parts = append(parts, examplePart{"Before the change it had:", example.Before})
	}
	return append(parts, examplePart{"cuegate reports:", example.Output})
}

type ruleList struct {
	Version int         `json:"version"`
	Rules   []lint.Rule `json:"rules"`
}

// ruleReference is docs/rules.md.
func ruleReference(chosen []lint.Rule) string {
	var text strings.Builder
	text.WriteString("# Rules\n\n<!-- Written by `make docs`, from the rules. -->\n\n" +
		"`cuegate rules ID` prints the same. A severity is the rule's usual one: a single finding may have a lower or higher one,\n" +
		"and [the configuration](configuration.md) can change it. Each example is part of a test of its rule, with the real output.\n")
	for i, rule := range chosen {
		if i == 0 || family(rule) != family(chosen[i-1]) {
			fmt.Fprintf(&text, "\n## %s\n", family(rule))
		}
		fmt.Fprintf(&text, "\n### `%s`\n\n**%s** (%s). %s\n", rule.ID, rule.Summary, rule.Severity, rule.Doc)
		if rule.Remedy != "" {
			fmt.Fprintf(&text, "\nFix: %s.\n", rule.Remedy)
		}
		for _, part := range exampleParts(rule.Example, "`%s`") {
			fmt.Fprintf(&text, "\n%s\n\n%s", part.title, report.Fenced("text", part.text))
		}
	}
	return text.String()
}
