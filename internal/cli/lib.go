package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/cue/library"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/report"
)

func libCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "lib [PATH...]",
		Short: "Copy the CUE library into modules, or update their copies",
		Long: "Copy the library (the contract, readiness rules and traits) into each module under the paths, as " + library.Folder + ",\n" +
			"or bring the copy up to this version. If a copy has edits, nothing is changed without --force.",
		Example: "  cuegate lib\n  cuegate lib apis/web apis/db",
		RunE: func(cmd *cobra.Command, paths []string) error {
			dirs, err := libraryModules(paths)
			if err != nil {
				return err
			}
			changes, err := library.InstallAll(dirs, force)
			if edited, ok := errors.AsType[*library.EditedError](err); ok {
				for i, path := range edited.Paths {
					edited.Paths[i] = shortPath(path)
				}
				return fmt.Errorf("nothing was changed, because these files were edited:\n%s\nmove the edits into a package of your own, then discard them with --force", strings.Join(edited.Paths, "\n"))
			}
			for i, differences := range changes {
				folder := shortPath(filepath.Join(dirs[i], library.Folder))
				fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", report.Plain(folder), libSummary(differences))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "discard edits to the copy")
	return cmd
}

func libSummary(differences []library.Difference) string {
	counts := map[library.State]int{}
	for _, d := range differences {
		counts[d.State]++
	}
	var parts []string
	for state, verb := range []string{library.Missing: "added", library.Stale: "updated", library.Obsolete: "removed", library.Edited: "with edits discarded"} {
		if n := counts[library.State(state)]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, verb))
		}
	}
	if parts == nil {
		return "up to date"
	}
	return "files: " + strings.Join(parts, ", ")
}

func libraryModules(paths []string) ([]string, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	if err := mustExist(paths); err != nil {
		return nil, err
	}
	targets, err := discover.Find(paths...)
	if err != nil {
		return nil, err
	}
	var dirs []string
	for _, target := range targets {
		if root := discover.ModuleRoot(target.Dir); root != "" && target.Format == discover.CUEModule && !slices.Contains(dirs, root) {
			dirs = append(dirs, root)
		}
	}
	if len(dirs) == 0 {
		return nil, fmt.Errorf("there is no CUE module in %s; `cuegate init` writes one", strings.Join(paths, ", "))
	}
	return dirs, nil
}
