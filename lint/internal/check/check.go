// Package check runs rules on modules: first the stages that they share, then their hooks.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/review"
)

// The rules that the checker itself reports under.
const (
	ruleRunaway = "render/runaway"
	ruleIgnore  = "ignore/invalid"
)

// Run runs the rules on every module that the options name. An error means that some check
// could not be made; the report, unless it is nil, holds the findings of the others.
func Run(ctx context.Context, rules Set, options lint.Options) (*lint.Report, error) {
	c, stop, err := start(ctx, rules, options)
	if err != nil {
		return nil, err
	}
	defer stop()
	plan, err := c.plan()
	if err != nil {
		return nil, err
	}
	defer plan.close()
	if len(plan.targets) != 1 && (options.XRDGolden != "" || options.BaseDir != "") {
		return nil, fmt.Errorf("a golden XRD or a base folder goes with one module, but the paths hold %d", len(plan.targets))
	}
	results := c.checkAll(plan.targets)
	results = append(results, c.removed()...)
	if err := context.Cause(c.ctx); errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return nil, err
	}
	var errs []error
	for _, result := range results {
		// Many rules and modules may meet one registry or cluster that is out of reach.
		for _, err := range result.errs {
			if !slices.ContainsFunc(errs, func(told error) bool { return told.Error() == err.Error() }) {
				errs = append(errs, err)
			}
		}
	}
	return c.assemble(results), errors.Join(errs...)
}

// start sets a checker up, under a watchdog that runs until stop.
func start(ctx context.Context, rules Set, options lint.Options) (c *checker, stop func(), err error) {
	if err := options.Validate(); err != nil {
		return nil, nil, err
	}
	if len(options.Paths) == 0 {
		options.Paths = []string{"."}
	}
	root, err := rootOf(options.Paths[0])
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	c = &checker{Set: rules, ctx: ctx}
	dog := watchdog.Start(ctx, watchdog.Limits{
		Time: cmp.Or(options.Timeout, watchdog.Default.Time), Memory: cmp.Or(options.MaxMemory, watchdog.Default.Memory),
	}, func(runaway *watchdog.Runaway) {
		if stop, ok := c.running.Load(runaway.Task.Owner); ok && !runaway.Fatal {
			stop.(context.CancelCauseFunc)(runaway)
		} else {
			cancel(runaway)
		}
	})
	c.run = simulate.NewRun(ctx, root, options, dog)
	return c, func() { cancel(nil) }, nil
}

// rootOf returns the git root or, outside a repository, the current folder if it holds path.
func rootOf(path string) (string, error) {
	path, err := discover.Abs(path)
	if err != nil {
		return "", err
	}
	if root, ok := git.Root(path); ok {
		return root, nil
	}
	if here, err := discover.Abs("."); err == nil && source.Within(path, here) {
		path = here
	}
	if targets, _ := discover.Find(path); len(targets) == 1 && !source.Within(targets[0].Dir, path) {
		return targets[0].Dir, nil
	}
	return path, nil
}

type checker struct {
	Set
	ctx context.Context
	run *simulate.Run
	// base is nil where no change is reviewed.
	base *review.Base
	// running maps a module's folder to the function that gives up on it.
	running sync.Map
}

// result is what came of one module.
type result struct {
	summary  lint.ModuleReport
	findings []lint.Finding
	errs     []error
}

func (c *checker) checkAll(targets []discover.Target) []result {
	results := make([]result, len(targets))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var mu sync.Mutex
	done := 0
	for i, target := range targets {
		group.Go(func() error {
			results[i] = c.supervise(target)
			mu.Lock()
			defer mu.Unlock()
			if done++; c.run.Options.Progress != nil {
				c.run.Options.Progress(done, len(targets))
			}
			return nil
		})
	}
	_ = group.Wait() // nothing above fails
	return results
}

func (c *checker) checkModule(target discover.Target) result {
	options := c.run.Options
	m := c.run.Module(target)
	defer m.Forget()
	r := result{summary: lint.ModuleReport{Module: m.Name, Dir: m.Dir}}
	if m.ConfigErr != nil {
		placed := source.AsError(m.ConfigErr, m.Top)
		r.findings = []lint.Finding{{Rule: "config/invalid", Severity: lint.Error, Place: placed.Place, Message: placed.Message, Remedy: "mend the configuration"}}
		r.errs = []error{lint.ErrConfiguration}
		return c.finish(r, m.Secrets)
	}
	s := newStages(m, c.Set, c.review(m), &r)
	s.run()
	r.summary.Changes = s.changes()
	r.summary.CannotUpgrade = s.review != nil && s.review.CannotUpgrade()
	r.summarize(m)
	if !options.FixturesOnly && !options.ChangesOnly {
		r.summary.LacksEnvironment = m.MissingEnvironment() != nil
		var err error
		r.summary.Role, err = m.Role()
		r.fail(err)
	}
	r.findings = c.settle(s)
	c.checkUnderBase(s)
	return c.finish(r, m.Secrets)
}

// fail notes that a check could not be made, unless err is nil.
func (r *result) fail(err error) {
	if err != nil {
		r.errs = append(r.errs, err)
	}
}

func (r *result) summarize(m *simulate.Module) {
	for _, c := range m.Fixtures().Cases {
		entry := lint.FixtureResult{Name: c.Name, Status: "pass"}
		switch {
		case !c.Passed():
			entry.Status = "fail"
		case c.Seeded:
			entry.Status = "seed"
		case c.Updated:
			entry.Status = "update"
		}
		if c.Outcome != nil {
			entry.Description = c.Outcome.Case.Description
		}
		r.summary.Results = append(r.summary.Results, entry)
	}
	r.summary.Fixtures = len(r.summary.Results)
	r.summary.Unchecked = m.ObjectsUnchecked()
	r.summary.Objects = m.ObjectsJudged() - r.summary.Unchecked
}
