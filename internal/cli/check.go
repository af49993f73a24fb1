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
		Short: "Run every rule and fixture on the modules under the paths",
		Long: "Find every module and bundle under the paths, hold it to the contract, run its fixtures, try generated inputs,\n" +
			"and judge its XRD and objects as Crossplane and the API server would. A file stands for its module.",
		Example: "  cuegate check\n  cuegate check apis/web --base origin/main",
		RunE:    f.run,
	}
	f.bind(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.dirs, "dir", nil, "a module's `folder`, like a PATH")
	choiceFlag(cmd, &f.format, "format", "text", "form of the report", report.Formats...)
	choiceFlag(cmd, &f.failOn, "fail-on", string(report.OnError), "mildest finding that gives exit code 1; a new one is one that --base lacks", report.FailOnChoices...)
	choiceFlag(cmd, &f.options.Search, "search", "", "how many generated inputs to try", lint.SearchNone, lint.SearchDefault, lint.SearchDeep)
	flags.StringVar(&f.options.Base, "base", "", "also review the change against this git `revision`")
	flags.BoolVar(&f.options.Changed, "changed", false, "check only the modules that the change since --base touches")
	flags.BoolVar(&f.options.AcceptBreaking, "accept-breaking", false, "accept what the change breaks, loses or loosens; it is still shown")
	flags.BoolVar(&f.staged, "staged", false, "check the modules of the staged files and of the paths, and no others")
	flags.BoolVar(&f.options.Live, "live", false, "also ask the kubeconfig's cluster, as a dry run")
	flags.BoolVar(&f.fix, "fix", false, "apply mechanical fixes, and report what remains")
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
		fmt.Fprintln(cmd.ErrOrStderr(), "cuegate: the files belong to no module, so nothing was checked")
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
