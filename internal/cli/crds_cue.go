package cli

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/cue/kinddef"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/crds"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/simulate"
)

func crdsCUECommand() *cobra.Command {
	var f crdsFlags
	cmd := &cobra.Command{
		Use:   "cue",
		Short: "Write CUE definitions for the kinds that a module composes",
		Long: "Write a definition, with its descriptions, for each custom kind that a CUE module declares or can compose.\n" +
			"They go into cue.mod/gen, where an editor finds them and completes the kinds' fields.",
		Example: "  cuegate crds cue\n  cuegate crds cue --dir apis/database --kind Bucket.s3.aws.m.upbound.io",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			composers, err := f.composers(cmd)
			if err != nil {
				return err
			}
			composers = slices.DeleteFunc(composers, func(c composer) bool { return c.Format != discover.CUEModule })
			if len(composers) == 0 {
				fmt.Fprintln(cmd.ErrOrStderr(), "nothing was written: no CUE module here composes a custom kind; --kind names one")
			}
			var errs []error
			for _, c := range composers {
				for _, kind := range c.kinds {
					errs = append(errs, writeDefinitions(cmd, c.Module, kind))
				}
			}
			return errors.Join(errs...)
		},
	}
	f.bind(cmd)
	return cmd
}

func writeDefinitions(cmd *cobra.Command, m *simulate.Module, kind schema.GroupKind) error {
	found, err := m.Definition(kind)
	if err != nil {
		return err
	}
	if found == nil {
		return fault{fmt.Errorf("there is no CRD for %s; save it with `cuegate crds pull`", kind)}
	}
	files, err := kinddef.Files(found.CRD)
	if err != nil {
		return err
	}
	for _, file := range files {
		target := filepath.Join(discover.ModuleRoot(m.Dir), "cue.mod", "gen", filepath.FromSlash(file.Path))
		old, _ := source.ReadText(target) // it may not exist yet
		outcome := crds.Written
		switch {
		case bytes.Equal(old, file.Data):
			outcome = crds.Unchanged
		case source.Exists(target) && !bytes.HasPrefix(old, []byte(kinddef.Header)):
			outcome = crds.Kept
		default:
			if err := source.WriteFile(target, file.Data); err != nil {
				return err
			}
		}
		line := fmt.Sprintf("%s %s: %s in %q", outcome, shortPath(target), file.Definition, path.Dir(file.Path))
		fmt.Fprintln(cmd.OutOrStdout(), report.Plain(line))
	}
	return nil
}
