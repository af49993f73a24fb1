package cli

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/bundle"
	"github.com/cuegate/cuegate/internal/config"
	"github.com/cuegate/cuegate/internal/discover"
	"github.com/cuegate/cuegate/internal/ignore"
	"github.com/cuegate/cuegate/internal/kubeversion"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/source"
	"github.com/cuegate/cuegate/internal/stage"
)

// bundleFlags are those of the commands that convert one bundle.
type bundleFlags struct {
	options  stage.Options
	noStdlib bool
	log      *slog.Logger
}

func (f *bundleFlags) bind(cmd *cobra.Command) {
	stdlibFlag(cmd, &f.options.Stdlib)
	flags := cmd.Flags()
	flags.BoolVar(&f.noStdlib, "no-stdlib", false, "read no stdlib: built-in steps become placeholders, which publish refuses")
	flags.StringVar(&f.options.CacheDir, "cache-dir", "", "cache `folder` (default $CUE_CACHE_DIR, else the user's cache)")
	flags.BoolVar(&f.options.Offline, "offline", false, "ask no registry; use only what is cached")
	flags.BoolVar(&f.options.Refresh, "refresh", false, "ask the registry again about the stdlib's tag")
	cmd.MarkFlagsMutuallyExclusive("stdlib-path", "no-stdlib")
	cmd.MarkFlagsMutuallyExclusive("offline", "refresh")
}

// stdlibFlag adds --stdlib-path, which stores an absolute folder.
func stdlibFlag(cmd *cobra.Command, folder *string) {
	cmd.Flags().FuncP("stdlib-path", "p", "a `folder` to use instead of a bundle's own stdlib", func(path string) (err error) {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			return errors.New("there is no such folder")
		}
		*folder, err = discover.Abs(path)
		return err
	})
}

// convert converts the bundle in a file or a folder, and prints its warnings. Its errors are a fault.
func (f *bundleFlags) convert(cmd *cobra.Command, path string) (*bundle.Conversion, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, discover.BundleName)
	}
	file, err := discover.Abs(path)
	if err = cmp.Or(err, mustExist([]string{path})); err != nil {
		return nil, err
	}
	settings, err := config.Find(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	if err := kubeversion.Set(cmp.Or(string(settings.Kubernetes), kubeversion.Default)); err != nil {
		return nil, err
	}
	c := stage.NewRun(cmd.Context(), filepath.Dir(file), f.options, nil).Convert(file, settings, bundle.Options{NoStdlib: f.noStdlib, Log: f.log})

	var errs []error
	comments := ignore.Scan(file)
	tell := func(rule string, isError bool, at source.Place, message, remedy string) {
		if message += " [" + rule + "]"; isError && remedy != "" {
			message += "\n  fix: " + remedy
		}
		if isError {
			errs = append(errs, source.Errorf(shortPlace(at), "%s", message))
		} else if comments.Covering(rule, at) == nil && settings.Severity(rule, at.File) != config.Off {
			warn(cmd, at, message)
		}
	}
	for _, p := range c.Problems {
		tell(string(p.Kind), p.IsError(), p.Place, p.Message, p.Remedy)
	}
	for _, p := range c.XRDProblems() {
		tell(string(p.Kind), p.IsError(), p.Place, p.Message, p.Remedy)
	}
	if errs != nil {
		return nil, fault{errors.Join(errs...)}
	}
	return c, nil
}

func convertCommand() *cobra.Command {
	var f bundleFlags
	var output, verbosity string
	cmd := &cobra.Command{
		Use:   "convert [BUNDLE]",
		Short: "Convert a ServiceBundle to an XRD, a Composition and a crossplane.yaml",
		Long: "Convert a ServiceBundle, given as its file or its folder, to the three files of a Configuration.\n" +
			"Nothing is written if the bundle has an error, or if the cluster would refuse its XRD.",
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
			written, err := c.Package.Write(cmp.Or(output, stage.PackageDir(c.File)))
			for _, file := range written {
				fmt.Fprintln(cmd.OutOrStdout(), "wrote", report.Plain(shortPlace(source.Place{File: file}).File))
			}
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
