package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/compare"
)

type compareFlags struct {
	runFlags
	format, composition string
}

func compareCommand() *cobra.Command {
	var f compareFlags
	cmd := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Show what two implementations of one API do differently",
		Long: "Run two implementations of one API on their fixtures, on generated XRs and over each XR's life, and print each difference\n" +
			"with the smallest spec that shows it. Those that would delete or replace a live object come first.\n" +
			"OLD and NEW are each the folder of a module, a Composition or a bundle, or a Composition's file. The exit code is 1 where they differ.",
		Example: "  cuegate compare apis/bucket apis/bucket-cue\n  cuegate compare old/composition.yaml new/composition.yaml --search deep",
		Args:    cobra.ExactArgs(2),
		RunE:    f.run,
	}
	f.bind(cmd)
	cmd.Flags().StringVar(&f.composition, "composition", "", "the `name` of the Composition to take, where a folder has several")
	choiceFlag(cmd, &f.options.Search, "search", "", "how many generated XRs to try", lint.SearchNone, lint.SearchDefault, lint.SearchDeep)
	choiceFlag(cmd, &f.format, "format", "text", "output format", "text", "json")
	return cmd
}

func (f *compareFlags) run(cmd *cobra.Command, args []string) error {
	options, err := f.resolve()
	if err != nil {
		return err
	}
	targets, err := f.pair(args[0], args[1])
	if err != nil {
		return err
	}
	var result *compare.Report
	err = withModules(cmd, options, targets, func(loaded []*simulate.Module) error {
		if err := cmp.Or(runnable(loaded[0]), runnable(loaded[1])); err != nil {
			return err
		}
		result = compare.Modules(loaded[0], loaded[1])
		return nil
	})
	if err != nil {
		return err
	}
	if err := f.print(cmd.OutOrStdout(), result); err != nil {
		return err
	}
	switch {
	case len(result.Differences) > 0:
		return errFindings
	case result.Specs == 0:
		return errors.New("nothing was compared, since the old implementation renders none of the XRs; add an example or a fixture that it does")
	case result.Inconclusive:
		return errors.New("the two may still differ, since not all that they compose could be rendered")
	}
	return nil
}

// pair returns the one API that each path stands for.
func (f *compareFlags) pair(oldPath, newPath string) ([]discover.Target, error) {
	if err := mustExist([]string{oldPath, newPath}); err != nil {
		return nil, err
	}
	olds, err := f.candidates(oldPath)
	if err != nil {
		return nil, err
	}
	news, err := f.candidates(newPath)
	if err != nil {
		return nil, err
	}
	old, err := onlyTarget(oldPath, olds, news)
	if err != nil {
		return nil, err
	}
	updated, err := onlyTarget(newPath, news, olds)
	return []discover.Target{old, updated}, err
}

func (f *compareFlags) candidates(path string) ([]discover.Target, error) {
	targets, err := discover.Find(path)
	isNamed := func(t discover.Target) bool { return t.Object == f.composition }
	if f.composition != "" && slices.ContainsFunc(targets, isNamed) {
		targets = slices.DeleteFunc(targets, func(t discover.Target) bool { return !isNamed(t) })
	}
	return targets, err
}

// onlyTarget returns the target of a path. One folder may lie in the other, so the other's own target does not count.
func onlyTarget(path string, targets, others []discover.Target) (discover.Target, error) {
	if len(targets) > 1 && len(others) == 1 {
		targets = slices.DeleteFunc(slices.Clone(targets), func(t discover.Target) bool { return t == others[0] })
	}
	if len(targets) != 1 {
		return discover.Target{}, fmt.Errorf("%s holds %d APIs; name the folder or the file of one, or pass --composition", path, len(targets))
	}
	return targets[0], nil
}

// runnable returns why XRs cannot be given to a module, or nil.
func runnable(m *simulate.Module) error {
	switch {
	case m.Renderer == nil:
		return noRenderer(m)
	case m.Manifests != nil && m.Manifests.XRD == nil:
		return fmt.Errorf("the XRD of the Composition %s was not found; put it beside %s", m.Name, shortPath(m.File))
	}
	return servable(m)
}

func (f *compareFlags) print(out io.Writer, result *compare.Report) error {
	for i := range result.Differences {
		d := &result.Differences[i]
		d.Old = shortPlace(d.Old)
		d.New = shortPlace(d.New)
	}
	for i := range result.Gaps {
		result.Gaps[i].Place = shortPlace(result.Gaps[i].Place)
	}
	if f.format == "json" {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(result)
	}
	_, err := io.WriteString(out, comparisonText(result))
	return err
}

func comparisonText(result *compare.Report) string {
	var text strings.Builder
	line := func(format string, args ...any) { text.WriteString(report.Plain(fmt.Sprintf(format, args...)) + "\n") }
	harmful := 0
	for _, d := range result.Differences {
		line("%s: %s", d.Effect, d.Message)
		if d.Spec != "" {
			line("  XR:  %s with spec %s, %s", d.Name, d.Spec, d.When)
		}
		if !d.Old.IsZero() {
			line("  old: %s", d.Old)
		}
		if !d.New.IsZero() {
			line("  new: %s", d.New)
		}
		line("")
		if d.Effect == compare.Deletes || d.Effect == compare.Replaces {
			harmful++
		}
	}
	for _, gap := range result.Gaps {
		line("%s: not compared: %s", gap.Place, gap.Message)
	}
	verdict := "No differences"
	if len(result.Differences) > 0 {
		verdict = fmt.Sprintf("Differences: %d, of which %d would delete or replace a live object", len(result.Differences), harmful)
	} else if result.Inconclusive {
		verdict = "Inconclusive"
	}
	line("%s. XRs tried: %d, in %d reconciles.", verdict, result.Specs, result.Reconciles)
	return text.String()
}
