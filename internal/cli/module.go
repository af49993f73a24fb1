package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
	"github.com/cuegate/cuegate/lint"
)

// moduleFlags choose the one module that a command works on.
type moduleFlags struct {
	runFlags
	dir string
	compositionFlags
	// choose, if set, narrows down several ordinary Compositions.
	choose func([]discover.Target) []discover.Target
}

func (f *moduleFlags) bind(cmd *cobra.Command) {
	f.runFlags.bind(cmd)
	cmd.Flags().StringVar(&f.dir, "dir", "", "the `folder` of the Composition or module (default this folder, unless a published module is named)")
}

// with loads the module in --dir, else the one that ref names, else the current folder's, and
// calls do with it under the watchdog.
func (f *moduleFlags) with(cmd *cobra.Command, ref string, do func(*simulate.Module) error) error {
	options, err := f.resolve()
	if err != nil {
		return err
	}
	target, err := f.target(cmd.Context(), ref)
	if err != nil {
		return err
	}
	return withModules(cmd, options, []discover.Target{target}, func(loaded []*simulate.Module) error { return do(loaded[0]) })
}

// withModules loads targets and calls do with them, all under the watchdog.
func withModules(cmd *cobra.Command, options lint.Options, targets []discover.Target, do func([]*simulate.Module) error) error {
	ctx, cancel := context.WithCancelCause(cmd.Context())
	defer cancel(nil)
	dog := &watchdog.Dog{}
	limits := watchdog.Limits{Time: options.Timeout, Memory: options.MaxMemory, Baseline: watchdog.Heap()}
	go func() {
		if runaways := dog.Await(ctx, limits); runaways != nil {
			cancel(fault{runaways[0]})
		}
	}()
	work := func() error {
		var loaded []*simulate.Module
		for _, target := range targets {
			root, _ := git.Root(target.Dir)
			m := simulate.NewRun(ctx, cmp.Or(root, target.Dir), options, dog).Module(target)
			if err := unusable(m); err != nil {
				return err
			}
			loaded = append(loaded, m)
		}
		err := do(loaded)
		for _, m := range loaded {
			err = withoutSecrets(m, err)
		}
		return err
	}
	finished := make(chan error, 1)
	go func() { finished <- work() }()
	select {
	case err := <-finished:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// unusable returns why a module cannot be used, or nil.
func unusable(m *simulate.Module) error {
	switch {
	case m.ConfigErr != nil:
		return m.ConfigErr
	case m.Unreachable != nil && m.LoadErr != nil:
		return m.LoadErr
	case m.LoadErr != nil:
		return fault{m.LoadErr}
	case m.Conversion != nil && m.Conversion.Err() != nil:
		return fault{m.Conversion.Err()}
	case m.Conversion != nil && m.Conversion.Unavailable != nil:
		return m.Conversion.Unavailable
	}
	return nil
}

// withoutSecrets hides the module's secret values in the text of a fault.
func withoutSecrets(m *simulate.Module, err error) error {
	if failure, ok := errors.AsType[fault](err); ok {
		return fault{errors.New(m.Secrets.Scrub(failure.Error()))}
	}
	return err
}

func (f *moduleFlags) target(ctx context.Context, ref string) (discover.Target, error) {
	if f.dir == "" && ref != "" && !source.Exists(ref) {
		module, err := modules.New(modules.Options{CacheDir: f.options.CacheDir, Offline: f.options.Offline}).Root(ctx, ref)
		if err != nil {
			return discover.Target{}, err
		}
		return discover.Target{Dir: module.Dir}, nil
	}
	path := cmp.Or(f.composition, f.dir, ref, ".")
	if err := mustExist([]string{path}); err != nil {
		return discover.Target{}, err
	}
	var targets []discover.Target
	var err error
	if f.composition != "" {
		targets, err = f.targets()
	} else {
		targets, err = discover.Find(path)
	}
	if err != nil {
		return discover.Target{}, err
	}
	if len(targets) > 1 && discover.AllCompositions(targets) {
		return f.chooseComposition(path, targets)
	}
	if dir, _ := discover.Abs(path); len(targets) != 1 && (len(targets) == 0 || targets[0].Dir != dir) {
		return discover.Target{}, fmt.Errorf("%s holds %d APIs; name one with --dir", path, len(targets))
	}
	return targets[0], nil
}

func (f *moduleFlags) chooseComposition(path string, targets []discover.Target) (discover.Target, error) {
	if f.choose == nil {
		return discover.Target{}, fmt.Errorf("%s holds %d Compositions; name the file of one with --dir", path, len(targets))
	}
	chosen := f.choose(targets)
	if len(chosen) == 0 {
		return discover.Target{}, fmt.Errorf("none of the %d Compositions in %s is for this XR", len(targets), path)
	}
	if len(chosen) > 1 {
		return discover.Target{}, fmt.Errorf("the XR may get %d Compositions in %s, such as %s and %s; name the file of one, or give the XR a compositionRef",
			len(chosen), path, chosen[0].Object, chosen[1].Object)
	}
	return chosen[0], nil
}

// xrdFault returns the errors among the problems of a module's XRD, or nil.
func xrdFault(m *simulate.Module, problems []xrd.Problem) error {
	var errs []error
	for _, problem := range problems {
		if problem.IsError() {
			errs = append(errs, source.Errorf(shortPlace(problem.Place.Or(m.Top)), "%s", problem.Message))
		}
	}
	if errs == nil {
		return nil
	}
	return fault{errors.Join(errs...)}
}

// servable returns why no API server would serve a module's XRs, or nil.
func servable(m *simulate.Module) error {
	if m.Gate() != nil {
		return nil
	}
	if err := xrdFault(m, m.AllXRDProblems()); err != nil {
		return err
	}
	return fault{source.Errorf(shortPlace(m.Top), "no valid CRD can be derived from the XRD")}
}
