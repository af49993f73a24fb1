package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/lint"
)

type diffFlags struct {
	runFlags
	format string
}

func diffCommand() *cobra.Command {
	var f diffFlags
	cmd := &cobra.Command{
		Use:   "diff --base REV [PATH...]",
		Short: "Show what a change does to the APIs and to the rendered objects",
		Long: "Compare the working tree with its merge base with REV, field by field, with secret values hidden.\n" +
			"It does not fail on a breaking change: `cuegate check --base REV` does.",
		Example: "  cuegate diff --base origin/main\n  cuegate diff --base HEAD apis/web --format json",
		RunE:    f.run,
	}
	f.bind(cmd)
	cmd.Flags().StringVar(&f.options.Base, "base", "", "the git `revision` to compare with")
	choiceFlag(cmd, &f.options.Search, "search", "", "how many generated XRs to try", lint.SearchNone, lint.SearchDefault, lint.SearchDeep)
	choiceFlag(cmd, &f.format, "format", "text", "output format", "text", "json")
	return cmd
}

func (f *diffFlags) run(cmd *cobra.Command, args []string) error {
	options, err := f.resolve()
	if err != nil {
		return err
	}
	if options.Base == "" {
		return errors.New("diff needs --base, such as origin/main, or HEAD for what is not committed")
	}
	options.Paths = args
	options.Changed = true
	options.ChangesOnly = true
	if err := mustHaveExisted(options); err != nil {
		return err
	}
	result, incomplete := checkInWorkers(cmd.Context(), options)
	if result == nil {
		return incomplete
	}
	for _, finding := range result.Findings {
		fmt.Fprintln(cmd.ErrOrStderr(), report.Plain(fmt.Sprintf("%s: %s: %s", finding.Place, finding.Severity, finding.Message)))
	}
	switch out := cmd.OutOrStdout(); {
	case f.format == "json":
		err = report.Write(out, f.format, result, printOptions())
	case len(report.Changed(result)) > 0:
		err = report.WriteChanges(out, result, printOptions())
	case len(result.Findings) == 0:
		_, err = fmt.Fprintln(out, "No changes to APIs or objects.")
	}
	if err := errors.Join(err, incomplete); err != nil || result.Count(lint.Error) == 0 {
		return err
	}
	return errFindings
}
