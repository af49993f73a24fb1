package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagGroup is a heading in a command's help, and the names of the flags below it.
type flagGroup struct {
	title string
	names string
}

// groupFlags makes a command's help list its flags by group. Those in no group come last.
func groupFlags(cmd *cobra.Command, groups ...flagGroup) {
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		cmd.Printf("Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
		listed := map[string]bool{}
		for _, group := range groups {
			flags := &pflag.FlagSet{}
			for name := range strings.FieldsSeq(group.names) {
				flags.AddFlag(cmd.Flags().Lookup(name))
				listed[name] = true
			}
			cmd.Printf("\n%s:\n%s", group.title, flags.FlagUsages())
		}
		others := &pflag.FlagSet{}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !listed[flag.Name] {
				others.AddFlag(flag)
			}
		})
		cmd.Printf("\nOther flags:\n%s", others.FlagUsages())
		return nil
	})
}
