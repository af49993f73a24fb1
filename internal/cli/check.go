package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/lint"
)

type checkFlags struct {
	runFlags
	golden             goldenFlags
	dirs               []string
	format, failOn     string
	fix, staged, watch bool
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Check the Compositions, XRDs and CUE modules under the paths",
		Long: "Find every Composition, XRD, CUE module and ServiceBundle under the paths, render it for its examples, fixtures and generated XRs,\n" +
			"and validate the XRD and the composed resources as Crossplane and the API server would.\nNaming a file checks the whole API that it belongs to.",
		Example: "  cuegate check\n  cuegate check apis/web --base origin/main",
		RunE:    f.run,
	}
	f.bind(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.dirs, "dir", nil, "an API's `folder`; the same as a PATH argument")
	choiceFlag(cmd, &f.format, "format", "text", "output format", report.Formats...)
	choiceFlag(cmd, &f.failOn, "fail-on", string(report.OnError), "lowest severity that gives exit code 1; new-* ignores findings that --base has too", report.FailOnChoices...)
	choiceFlag(cmd, &f.options.Search, "search", "", "how many generated XRs to try", lint.SearchNone, lint.SearchDefault, lint.SearchDeep)
	flags.StringVar(&f.options.Base, "base", "", "also review the change against this git `revision`")
	flags.BoolVar(&f.options.Changed, "changed", false, "check only the APIs that the change since --base touches")
	flags.BoolVar(&f.options.AcceptBreaking, "accept-breaking", false, "do not fail on breaking changes, data loss or loosened settings; they are still shown")
	flags.BoolVar(&f.staged, "staged", false, "check only the APIs that the staged files and the paths belong to")
	flags.BoolVar(&f.options.Live, "live", false, "also validate against the kubeconfig's cluster, with server-side dry runs")
	flags.BoolVar(&f.fix, "fix", false, "apply automatic fixes, and report what remains")
	flags.BoolVar(&f.watch, "watch", false, "check again whenever a file is saved")
	flags.StringVar(&f.options.XRDGolden, "xrd", "", "compare the XRD with this golden `file`, or write it if there is none")
	stdlibFlag(cmd, &f.options.Stdlib)
	f.golden.bind(cmd, "an --xrd golden")
	groupFlags(cmd,
		flagGroup{"What to check", "dir staged watch search live kubernetes"},
		flagGroup{"Reviewing a change", "base changed accept-breaking"},
		flagGroup{"The result", "format fail-on fix"},
		flagGroup{"A golden XRD", "xrd update ci"},
	)
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, args []string) error {
	options, err := f.resolve()
	if err != nil {
		return err
	}
	if err := f.golden.apply(cmd, &options); err != nil {
		return err
	}
	options.Paths = slices.Concat(args, f.dirs)
	switch {
	case options.Changed && options.Base == "":
		return errNoBase
	case options.Update && options.XRDGolden == "":
		return errors.New("--update needs --xrd; `cuegate test --update` rewrites the fixtures' goldens")
	}
	if f.staged {
		options.Touched = true
		if options.Paths, err = withStaged(cmd.Context(), options.Paths); err != nil {
			return err
		}
		if len(options.Paths) == 0 {
			return f.print(cmd, &lint.Report{Version: 1, Findings: []lint.Finding{}, Modules: []lint.ModuleReport{}}, nil)
		}
	} else if err := mustHaveExisted(options); err != nil {
		return err
	}
	if f.watch {
		return f.checkOnEachSave(cmd, options)
	}
	if f.fix {
		if err := applyFixes(cmd, options); err != nil {
			return err
		}
	}
	result, err := runRules(cmd, options)
	if result == nil {
		return err
	}
	if len(result.Modules) == 0 && err == nil && !f.staged && !options.Changed {
		fmt.Fprintln(cmd.ErrOrStderr(), "cuegate: the files belong to no Composition, XRD or module, so nothing was checked")
	}
	return f.print(cmd, result, err)
}

func (f *checkFlags) print(cmd *cobra.Command, result *lint.Report, incomplete error) error {
	options := printOptions()
	options.FailOn = report.FailOn(f.failOn)
	options.Incomplete = incomplete != nil
	if err := errors.Join(report.Write(cmd.OutOrStdout(), f.format, result, options), incomplete); err != nil {
		return err
	}
	if report.Failed(result, options.FailOn) {
		return errFindings
	}
	return nil
}
