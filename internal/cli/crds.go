package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

func crdsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "crds",
		Short: "Manage the CRDs that composed objects are checked against",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(crdsPullCommand(), crdsCUECommand())
	return cmd
}

// crdsFlags choose the APIs that a crds command works on, and more kinds than they compose.
type crdsFlags struct {
	runFlags
	dir   string
	kinds []string
}

func (f *crdsFlags) bind(cmd *cobra.Command) {
	f.runFlags.bind(cmd)
	cmd.Flags().StringVar(&f.dir, "dir", ".", "the `folder` of one API, or of many")
	cmd.Flags().StringSliceVar(&f.kinds, "kind", nil, "also include this `Kind.group`")
}

// composer is an API with the custom kinds that it declares or composes.
type composer struct {
	*simulate.Module
	kinds []schema.GroupKind
}

// composers checks the APIs in the folder, since only the search shows the kinds that no fixture renders.
func (f *crdsFlags) composers(cmd *cobra.Command) ([]composer, error) {
	named, err := parseKinds(f.kinds)
	if err != nil {
		return nil, err
	}
	options, err := f.resolve()
	if err = cmp.Or(err, mustExist([]string{f.dir})); err != nil {
		return nil, err
	}
	options.Paths = []string{f.dir}
	options.Seed = false
	// What could not be checked for want of a CRD is why this command is run.
	result, err := rules.Check(cmd.Context(), options)
	if result == nil {
		return nil, err
	}
	targets, err := discover.Find(f.dir)
	if err != nil {
		return nil, err
	}
	run := simulate.NewRun(cmd.Context(), result.Root, options, nil)
	var found []composer
	for _, target := range targets {
		kinds := append(kindsOf(result, target), named...)
		if len(kinds) == 0 {
			continue
		}
		m := run.Module(target)
		if m.ConfigErr != nil {
			return nil, m.ConfigErr
		}
		slices.SortFunc(kinds, func(a, b schema.GroupKind) int { return cmp.Compare(a.String(), b.String()) })
		found = append(found, composer{Module: m, kinds: slices.Compact(kinds)})
	}
	err = loadFault(result)
	if err != nil && len(named) > 0 {
		// The cause may be an import of the very definition that is asked for.
		fmt.Fprintln(cmd.ErrOrStderr(), report.Plain("only --kind counts for an API that does not load: "+err.Error()))
		err = nil
	}
	return found, err
}

// loadFault returns the first finding that says that an API does not load, and so shows no kinds.
func loadFault(result *lint.Report) error {
	for _, f := range result.Findings {
		if f.Rule == "module/load" || f.Rule == "config/invalid" {
			return fault{source.Errorf(f.Place, "%s", f.Message)}
		}
	}
	return nil
}

func kindsOf(result *lint.Report, target discover.Target) []schema.GroupKind {
	var kinds []schema.GroupKind
	for _, module := range result.Modules {
		if filepath.Join(result.Root, filepath.FromSlash(module.Dir)) != target.Dir {
			continue
		}
		for _, kind := range module.CustomKinds {
			kinds = append(kinds, schema.ParseGroupKind(kind))
		}
	}
	return kinds
}

func parseKinds(texts []string) ([]schema.GroupKind, error) {
	var kinds []schema.GroupKind
	for _, text := range texts {
		kind := schema.ParseGroupKind(text)
		if !strings.Contains(kind.Group, ".") {
			return nil, fmt.Errorf("--kind %s: write a kind and its group, such as Certificate.cert-manager.io", text)
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}
