package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/version"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

// printOptions returns the printers' options for standard output.
func printOptions() report.Options {
	options := report.Options{Color: isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "", Version: version.String()}
	for _, rule := range rules.All() {
		options.Rules = append(options.Rules, report.Rule{ID: rule.ID, Summary: rule.Summary, Doc: rule.Doc})
	}
	return options
}

// runRules checks with every rule. On a terminal, a run that takes long shows how far it is.
func runRules(cmd *cobra.Command, options lint.Options) (*lint.Report, error) {
	// Some runners give a step a terminal, and miss a workflow command that follows the line's erasure.
	if isTerminal(os.Stderr) && os.Getenv("GITHUB_ACTIONS") == "" {
		line := &progressLine{start: time.Now()}
		options.Progress = line.set
		defer line.show()()
	}
	return checkInWorkers(cmd.Context(), options)
}

// warn prints a remark on a line, for a command whose output is not a report.
func warn(cmd *cobra.Command, at source.Place, message string) {
	fmt.Fprintln(cmd.ErrOrStderr(), report.Plain(fmt.Sprintf("%s: warning: %s", shortPlace(at), message)))
}

func printWritten(cmd *cobra.Command, files []string) {
	for _, file := range files {
		fmt.Fprintln(cmd.OutOrStdout(), "wrote", report.Plain(shortPath(file)))
	}
}
