package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

func listCommand() *cobra.Command {
	var options lint.Options
	var format string
	cmd := &cobra.Command{
		Use:     "list [PATH...]",
		Short:   "List the modules, Compositions and bundles under the paths",
		Long:    "Print what `cuegate check` would check, relative to the git root. The JSON form is one line, fit for a job matrix.",
		Example: "  cuegate list\n  cuegate list --changed --base origin/main --format json",
		RunE: func(cmd *cobra.Command, args []string) error {
			if options.Changed && options.Base == "" {
				return errNoBase
			}
			options.Paths = args
			if err := mustHaveExisted(options); err != nil {
				return err
			}
			entries, err := rules.List(cmd.Context(), options)
			if err != nil {
				return err
			}
			if format == "json" {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(entries)
			}
			var paths []string
			for _, entry := range entries {
				paths = append(paths, cmp.Or(entry.File, entry.Bundle, entry.Dir))
			}
			// One file may hold several Compositions.
			for _, path := range slices.Compact(paths) {
				if _, err := fmt.Fprintln(cmd.OutOrStdout(), report.Plain(path)); err != nil {
					return err
				}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&options.Base, "base", "", "the git `revision` that --changed measures from")
	cmd.Flags().BoolVar(&options.Changed, "changed", false, "list only the APIs that the change since --base touches")
	choiceFlag(cmd, &format, "format", "text", "output format", "text", "json")
	return cmd
}
