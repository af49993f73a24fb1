package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/action"
	"github.com/cuegate/cuegate/lint"
)

func actionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "action",
		Short: "Run as the GitHub Action",
		Long:  "This is what action.yml runs. It reads the event and the Action's inputs from the job's environment.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			printing := printOptions()
			failed, err := action.Run(cmd.Context(), cmd.OutOrStdout(), os.Getenv, action.Tools{
				Publish: publishChecked, Version: printing.Version, Rules: printing.Rules,
				Check: func(_ context.Context, options lint.Options) (*lint.Report, error) {
					// A pull request's own workflow can fill the runner's cache.
					options.NoCache = true
					if err := mustHaveExisted(options); err != nil {
						return nil, err
					}
					return runRules(cmd, options)
				},
			})
			if failed {
				return errFindings
			}
			return err
		},
	}
}
