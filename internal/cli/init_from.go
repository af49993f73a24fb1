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

// fromFlags make `init` start from an XRD or a ServiceBundle.
type fromFlags struct {
	bundleFlags
	file, composition string
	lost              []string
	// ported is set once an XRD has been read.
	ported bool
	// original is the file of the Composition that was ported, or "".
	original string
}

func (f *fromFlags) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.file, "from", "", "write the module that takes the place of this XRD or ServiceBundle `file`")
	cmd.Flags().StringVar(&f.composition, "composition", "", "the `name` or file of the Composition to port, where the XRD has several")
	f.bundleFlags.bind(cmd)
	cmd.MarkFlagsMutuallyExclusive("from", "group")
}

// files returns the module to write.
func (f *fromFlags) files(cmd *cobra.Command, options scaffold.Options) (scaffold.Files, error) {
	if f.file == "" {
		if f.noStdlib || f.composition != "" {
			return nil, errors.New("--no-stdlib and --composition need --from")
		}
		return scaffold.Starter(options)
	}
	if !cmd.Flags().Changed("kind") {
		options.Kind = ""
	}
	if holdsDefinition(f.file) {
		return f.fromXRD(cmd, options)
	}
	if options.Kind != "" || f.composition != "" {
		return nil, fmt.Errorf("--kind and --composition choose among XRDs and Compositions, and %s has none", f.file)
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

// finish lists what a converted module lacks. That of a bundle gets what it renders as its fixture's golden.
func (f *fromFlags) finish(cmd *cobra.Command, dir string) error {
	if f.file == "" {
		return nil
	}
	if len(f.lost) > 0 {
		fmt.Fprintln(cmd.OutOrStdout(), "not carried over:")
	}
	for _, item := range f.lost {
		fmt.Fprintln(cmd.OutOrStdout(), "  -", report.Plain(item))
	}
	if f.ported {
		return nil
	}
	_, err := runRules(cmd, lint.Options{Paths: []string{filepath.Join(dir, "api.cue")}, FixturesOnly: true, Seed: true, CacheDir: f.options.CacheDir})
	return err
}

// next returns the commands to run on the new module.
func (f *fromFlags) next(dir string) string {
	if f.original == "" {
		return "cuegate check"
	}
	return report.Plain(fmt.Sprintf("cuegate test %s, then cuegate compare %s %[1]s", dir, f.original))
}
