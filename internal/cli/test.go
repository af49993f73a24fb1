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

type testFlags struct {
	runFlags
	golden          goldenFlags
	dirs            []string
	pattern, format string
	add, cover      bool
}

func testCommand() *cobra.Command {
	var f testFlags
	cmd := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Run the fixtures, and write their goldens",
		Long: "Run the fixtures (tests/*.txtar) of each Composition or module. One with no expectation gets a golden (want.yaml) to review,\n" +
			"and that run exits with 1. `cuegate check` runs the fixtures too, but never writes to them.",
		Example: "  cuegate test --run 'ingress|tls'\n  cuegate test --update\n  cuegate test --add --cover",
		RunE:    f.run,
	}
	f.bind(cmd)
	f.golden.bind(cmd, "each want.yaml")
	flags := cmd.Flags()
	flags.StringArrayVar(&f.dirs, "dir", nil, "an API's `folder`; the same as a PATH argument")
	flags.StringVar(&f.pattern, "run", "", "run only the fixtures whose names match this `regexp`")
	flags.BoolVar(&f.options.FailFast, "fail-fast", false, "stop at an API's first failing fixture")
	flags.BoolVar(&f.add, "add", false, "search for XRs that break the API, and write each as a new fixture")
	flags.BoolVar(&f.cover, "cover", false, "list the resources, spec fields and enum values that no fixture exercises")
	choiceFlag(cmd, &f.options.Search, "search", "", "how many generated XRs --add and --cover try", lint.SearchNone, lint.SearchDefault, lint.SearchDeep)
	choiceFlag(cmd, &f.format, "format", "text", "output format", report.Formats...)
	return cmd
}

func (f *testFlags) run(cmd *cobra.Command, args []string) error {
	options, err := f.resolve()
	if err != nil {
		return err
	}
	if err := f.golden.apply(cmd, &options); err != nil {
		return err
	}
	options.Paths = slices.Concat(args, f.dirs)
	options.FixturesOnly = true
	if err := mustExist(options.Paths); err != nil {
		return err
	}
	options.Run = f.pattern
	if err := options.Validate(); err != nil {
		return err
	}
	var searched *lint.Report
	added := 0
	if f.add || f.cover {
		if searched, added, err = f.search(cmd, options); err != nil {
			return err
		}
	}
	result, incomplete := runRules(cmd, options)
	if result == nil {
		return incomplete
	}
	if f.cover && len(searched.Modules) == len(result.Modules) {
		for i, module := range searched.Modules {
			result.Modules[i].Coverage = module.Coverage
		}
	}

	counts := map[string]int{}
	for _, module := range result.Modules {
		for _, fixture := range module.Results {
			counts[fixture.Status]++
		}
	}
	if len(counts) == 0 && len(result.Findings) == 0 && added == 0 && !f.cover {
		if f.pattern != "" {
			return fault{fmt.Errorf("no fixture's name matches %q", f.pattern)}
		}
		return fault{errors.New("found no fixture: they are the files tests/*.txtar in a module or beside a Composition, and the XRs and claims of a Composition")}
	}
	printing := printOptions()
	printing.Incomplete = incomplete != nil
	if f.format == "text" {
		err = printResults(cmd.OutOrStdout(), result, counts, printing)
	} else {
		err = report.Write(cmd.OutOrStdout(), f.format, result, printing)
	}
	if err := errors.Join(err, incomplete); err != nil {
		return err
	}
	if counts["fail"]+counts["seed"]+added > 0 || report.Failed(result, report.OnError) {
		return errFindings
	}
	return nil
}

// printResults prints a line for each fixture and the totals as cuefn does, with the findings between them.
func printResults(w io.Writer, result *lint.Report, counts map[string]int, printing report.Options) error {
	var text strings.Builder
	for _, module := range result.Modules {
		for _, fixture := range module.Results {
			name := fixture.Name
			if len(result.Modules) > 1 {
				name = moduleLabel(result, module) + ": " + name
			}
			fmt.Fprintln(&text, strings.ToUpper(fixture.Status), report.Plain(name))
			switch {
			case fixture.Status == "seed":
				fmt.Fprintln(&text, "    wrote want.yaml; review it, and run again")
			case fixture.Status == "fail" && fixture.Description != "":
				fmt.Fprintln(&text, "   ", report.PlainLines(fixture.Description, "    "))
			}
		}
	}
	if len(result.Findings) > 0 {
		text.WriteString("\n")
		if err := report.WriteFindings(&text, result, printing); err != nil {
			return err
		}
	}
	if err := report.WriteCoverage(&text, result, printing); err != nil {
		return err
	}
	fmt.Fprintf(&text, "%d passed, %d failed, %d seeded, %d updated\n", counts["pass"], counts["fail"], counts["seed"], counts["update"])
	_, err := io.WriteString(w, text.String())
	return err
}

// moduleLabel is a module's folder, with its name where that holds several.
func moduleLabel(result *lint.Report, module lint.ModuleReport) string {
	shared := slices.ContainsFunc(result.Modules, func(other lint.ModuleReport) bool {
		return other.Dir == module.Dir && other.Module != module.Module
	})
	if shared {
		return module.Dir + " (" + module.Module + ")"
	}
	return module.Dir
}
