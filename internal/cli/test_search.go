package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/lint"
)

// search runs a whole check that writes no golden, for --add and --cover. It returns how many fixtures it added.
func (f *testFlags) search(cmd *cobra.Command, options lint.Options) (*lint.Report, int, error) {
	options.FixturesOnly = false
	options.Seed, options.Update = false, false
	options.Run, options.FailFast = "", false
	options.Add = f.add
	result, err := runRules(cmd, options)
	if result == nil || !f.add {
		return result, 0, err
	}

	var paths []string
	for _, module := range result.Modules {
		paths = append(paths, module.Added...)
	}
	slices.Sort(paths)
	var text strings.Builder
	for _, path := range paths {
		fmt.Fprintln(&text, "ADD", report.Plain(path))
	}
	if len(paths) > 0 {
		text.WriteString("    review what was written; `cuegate check` says what each breaks\n")
	} else if err == nil {
		text.WriteString("the search found no input to add\n")
	}
	out := cmd.OutOrStdout()
	if f.format != "text" {
		out = cmd.ErrOrStderr()
	}
	_, unwritten := io.WriteString(out, text.String())
	return result, len(paths), errors.Join(err, unwritten)
}
