package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/scaffold"
	"github.com/cuegate/cuegate/lint"
)

// fromFlags make `init` start from a ServiceBundle.
type fromFlags struct {
	bundleFlags
	file string
	lost []string
}

func (f *fromFlags) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.file, "from", "", "write the module that takes the place of this ServiceBundle `file`")
	f.bundleFlags.bind(cmd)
	cmd.MarkFlagsMutuallyExclusive("from", "kind")
	cmd.MarkFlagsMutuallyExclusive("from", "group")
}

// files returns the module to write.
func (f *fromFlags) files(cmd *cobra.Command, options scaffold.Options) (scaffold.Files, error) {
	if f.file == "" {
		if f.noStdlib {
			return nil, errors.New("--no-stdlib needs --from")
		}
		return scaffold.Starter(options)
	}
	c, err := f.convert(cmd, f.file)
	if err != nil {
		return nil, err
	}
	if c.Unavailable != nil {
		warn(cmd, c.StdlibPlace(), fmt.Sprintf("the module is written without the stdlib: %v", c.Unavailable))
	}
	files, lost, err := scaffold.FromBundle(c, options.Module)
	f.lost = lost
	return files, err
}

// finish records what a converted module renders as its fixture's golden, and lists what it lacks.
func (f *fromFlags) finish(cmd *cobra.Command, dir string) error {
	if f.file == "" {
		return nil
	}
	fmt.Fprintln(cmd.OutOrStdout(), "not carried over:")
	for _, item := range f.lost {
		fmt.Fprintln(cmd.OutOrStdout(), "  -", report.Plain(item))
	}
	_, err := runRules(cmd, lint.Options{Paths: []string{filepath.Join(dir, "api.cue")}, FixturesOnly: true, Seed: true, CacheDir: f.options.CacheDir})
	return err
}
