package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/cli/fix"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/lint"
)

// applyFixes goes round a few times, since one repair may uncover or overlap another.
func applyFixes(cmd *cobra.Command, options lint.Options) error {
	options.Fixing = true
	options.Seed = false
	options.Update = false
	options.Live = false
	var changed []string
	for range 4 {
		found, err := runRules(cmd, options)
		if found == nil {
			return err
		}
		done, err := fix.Apply(found)
		for _, file := range done.Files {
			if !slices.Contains(changed, file) {
				changed = append(changed, file)
				fmt.Fprintln(cmd.ErrOrStderr(), "fixed", report.Plain(file))
			}
		}
		if err != nil || done.Applied == 0 {
			return err
		}
	}
	return nil
}
