package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/kubeversion"
	"github.com/cuegate/cuegate/internal/worker/container"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
	"github.com/cuegate/cuegate/lint"
)

// choice is a flag that takes one of some words.
type choice struct {
	value *string
	words []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return "string" }

func (c choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("it must be one of %s", strings.Join(c.words, ", "))
	}
	*c.value = word
	return nil
}

// choiceFlag adds a flag that takes one of words, and completes them.
func choiceFlag(cmd *cobra.Command, value *string, name, initial, usage string, words ...string) {
	*value = initial
	cmd.Flags().Var(choice{value, words}, name, usage+": "+strings.Join(words, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

func cacheFlag(flags *pflag.FlagSet, folder *string) {
	flags.StringVar(folder, "cache-dir", "", "cache `folder` (default $CUE_CACHE_DIR, else the user's cache)")
}

var errNoBase = errors.New("--changed needs --base, the revision that the change is measured from")

// runFlags are those of every command that evaluates a module.
type runFlags struct {
	options   lint.Options
	memoryMiB uint32
}

func (f *runFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.options.Kubernetes, "kubernetes", "", "Kubernetes `version` whose rules apply (default the configuration's, else "+kubeversion.Default+")")
	cacheFlag(flags, &f.options.CacheDir)
	flags.BoolVar(&f.options.NoCache, "no-cache", false, "do not read or write cached results")
	flags.BoolVar(&f.options.Offline, "offline", false, "do not contact any registry; use only the cache")
	flags.BoolVar(&f.options.Refresh, "refresh", false, "resolve cached tags again")
	flags.StringArrayVar(&f.options.AllowPaths, "allow-path", nil, "a `folder` outside the repository that symbolic links and settings may point into")
	flags.StringArrayVar(&f.options.AllowFunctions, "allow-function", nil, "a `glob` of function packages that may be run in a container")
	flags.BoolVar(&f.options.RealFunctions, "real-functions", false, "run built-in functions from their real images too, where those are allowed")
	choiceFlag(cmd, &f.options.ContainerEngine, "container-engine", "", "container engine that runs functions (default the first that works)", container.Engines...)
	flags.DurationVar(&f.options.Timeout, "timeout", watchdog.Default.Time, "time limit for one evaluation")
	flags.Uint32Var(&f.memoryMiB, "max-memory", uint32(watchdog.Default.Memory>>20), "memory limit for one API, in `MiB`")
}

// resolve returns the options that the flags give.
func (f *runFlags) resolve() (lint.Options, error) {
	options := f.options
	options.MaxMemory = uint64(f.memoryMiB) << 20
	for i, folder := range options.AllowPaths {
		var err error
		if options.AllowPaths[i], err = filepath.Abs(folder); err != nil {
			return options, err
		}
	}
	source.Allow(options.AllowPaths...) // for as long as the command runs
	switch {
	case options.Offline && options.Refresh:
		return options, errors.New("--offline and --refresh cannot be used together")
	case options.Timeout <= 0 || options.MaxMemory == 0:
		return options, errors.New("--timeout and --max-memory must be above zero")
	case options.Kubernetes != "":
		return options, kubeversion.Set(options.Kubernetes)
	}
	return options, nil
}

// goldenFlags decide whether goldens may be written.
type goldenFlags struct{ update, ci bool }

func (f *goldenFlags) bind(cmd *cobra.Command, golden string) {
	cmd.Flags().BoolVar(&f.update, "update", false, "rewrite "+golden+" that differs")
	cmd.Flags().BoolVar(&f.ci, "ci", false, "never write a golden (default on where $CI is set)")
}

func (f *goldenFlags) apply(cmd *cobra.Command, options *lint.Options) error {
	ci := f.ci
	if !cmd.Flags().Changed("ci") {
		ci = !slices.Contains([]string{"", "0", "false"}, strings.ToLower(os.Getenv("CI")))
	}
	if ci && f.update {
		return errors.New("--update is rejected in CI mode: update goldens locally and commit them, or pass --ci=false")
	}
	options.Seed, options.Update = !ci, f.update
	return nil
}
