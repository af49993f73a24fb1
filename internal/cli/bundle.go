package cli

import (
	"cmp"
	"errors"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/kubeversion"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/ignore"
	"github.com/cuegate/cuegate/internal/renderer/bundle"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
)

// bundleFlags are those of the commands that convert one bundle.
type bundleFlags struct {
	options  lint.Options
	noStdlib bool
	log      *slog.Logger
}

func (f *bundleFlags) bind(cmd *cobra.Command) {
	stdlibFlag(cmd, &f.options.Stdlib)
	flags := cmd.Flags()
	flags.BoolVar(&f.noStdlib, "no-stdlib", false, "read no stdlib: built-in steps become placeholders, which publish rejects")
	cacheFlag(flags, &f.options.CacheDir)
	flags.BoolVar(&f.options.Offline, "offline", false, "do not contact any registry; use only the cache")
	flags.BoolVar(&f.options.Refresh, "refresh", false, "resolve the stdlib's tag again")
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
		path = discover.BundleIn(path)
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
	c := simulate.NewRun(cmd.Context(), filepath.Dir(file), f.options, nil).Convert(file, settings, bundle.Options{NoStdlib: f.noStdlib, Log: f.log})

	var errs []error
	comments := ignore.Scan(file)
	tell := func(rule string, isError bool, at source.Place, message, remedy string) {
		message += " [" + rule + "]"
		if isError && remedy != "" {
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
