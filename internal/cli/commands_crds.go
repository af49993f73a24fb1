package cli

import "github.com/spf13/cobra"

func crdsCommands() []*cobra.Command {
	cmd := &cobra.Command{
		Use:   "crds",
		Short: "Manage the CRDs that a module's objects are judged by",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(crdsPullCommand())
	return []*cobra.Command{cmd}
}
