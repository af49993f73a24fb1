package cli

import (
	"cmp"
	"fmt"
	"log/slog"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/renderer/loader"
)

func convertCommand() *cobra.Command {
	var f bundleFlags
	var output, verbosity string
	cmd := &cobra.Command{
		Use:   "convert [BUNDLE]",
		Short: "Convert a ServiceBundle to an XRD, a Composition and a crossplane.yaml",
		Long: "Convert a ServiceBundle, given as its file or its folder, to the three files of a Configuration.\n" +
			"Nothing is written if the bundle has an error, or if the cluster would reject its XRD.",
		Example: "  cuegate convert servicebundle.yaml\n  cuegate convert services/redis --stdlib-path stdlib --verbosity debug",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if f.log, err = tracer(cmd, verbosity); err != nil {
				return err
			}
			c, err := f.convert(cmd, cmp.Or(firstArg(args), "."))
			if err != nil {
				return err
			}
			if c.Unavailable != nil {
				return fmt.Errorf("cannot fetch the stdlib, so nothing was written: %w\n--stdlib-path takes a copy in a folder", c.Unavailable)
			}
			written, err := c.Package.Write(cmp.Or(output, loader.PackageDir(c.File)))
			printWritten(cmd, written)
			return err
		},
	}
	f.bind(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `folder` to write to (default xpkg, beside the bundle)")
	cmd.Flags().StringVar(&verbosity, "verbosity", "info", "the `level` of the trace, by log/slog's name or number: debug, or -4, shows each derived name, field and step")
	return cmd
}

// tracer returns a logger whose lines have no time, so that two traces can be compared.
func tracer(cmd *cobra.Command, verbosity string) (*slog.Logger, error) {
	number, err := strconv.Atoi(verbosity)
	level := slog.Level(number)
	if err != nil && level.UnmarshalText([]byte(verbosity)) != nil {
		return nil, fmt.Errorf("--verbosity is %q, but must be debug, info, warn, error or a number", verbosity)
	}
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}})), nil
}
