// Package check runs the rules on a tree's APIs.
//
// The driver finds the modules, and evaluates none of them: an evaluation cannot be cancelled, and
// Kubernetes' validators allow one version for a process. Each module is a job for a worker process
// (job.go, pool.go, worker.go), which takes it through the stages (stages.go) and returns findings that
// are fit to print. A job that passes a limit is tried again without the evaluation that did it
// (runaway.go). A worker records what a job reads, and the outcome is reused while that stands (cache.go).
//
// With no command to start a worker, as in a program that imports the linter, jobs run in this process.
package check

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/kubeversion"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/worker/container"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/review"
)

type driver struct {
	ctx     context.Context
	rules   Set
	setting *setting
	// pool is nil where jobs run in this process.
	pool     *pool
	cache    *cache
	baseline uint64
	// functions runs the real functions of all jobs.
	functions *container.Host
}

// Run runs the rules on every module that the options name. An error means that some check
// could not be made; the report, unless it is nil, holds the findings of the others.
func Run(ctx context.Context, rules Set, options lint.Options) (*lint.Report, error) {
	defer source.Allow(options.AllowPaths...)()
	plan, err := newPlan(ctx, options)
	if err != nil {
		return nil, err
	}
	defer plan.close()
	// Ordinary Compositions are paired by name, so one folder can be the base of many.
	needsOne := options.XRDGolden != "" || options.BaseDir != "" && !discover.AllCompositions(plan.targets)
	if needsOne && len(plan.targets) != 1 {
		return nil, fmt.Errorf("a golden XRD or a base folder goes with one module, but the paths hold %d", len(plan.targets))
	}

	d := &driver{ctx: ctx, rules: rules, setting: plan.setting, baseline: watchdog.Heap()}
	d.functions = simulate.NewFunctionHost(ctx, options)
	defer d.functions.Close()
	// One module's fixtures take less time than a second process needs to start, and cost no other module.
	if len(options.Worker) > 0 && (!options.FixturesOnly || len(plan.targets) > 1) {
		d.pool = &pool{command: options.Worker, call: d.functions.Call}
		defer d.pool.close()
		d.cache = openCache(d.setting)
		defer d.cache.close()
	}
	if !options.FixturesOnly && len(plan.targets) > 0 {
		d.makeIndex(plan.tree())
	}
	outcomes := d.checkAll(plan.targets)
	outcomes = append(outcomes, d.removed(plan.base, outcomes)...)
	d.markExisting(plan.base, plan.targets, outcomes)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return d.assemble(outcomes, plan.leftOut())
}

func (d *driver) makeIndex(tree []discover.Target) {
	withIndex := *d.setting
	withIndex.Index = simulate.NewIndex(tree, func(t discover.Target) discover.Names { return d.do(d.newJob(namesJob, t)).Names })
	d.setting = &withIndex
}

func (d *driver) checkAll(targets []discover.Target) []outcome {
	outcomes := make([]outcome, len(targets))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var mu sync.Mutex
	done := 0
	for i, target := range targets {
		group.Go(func() error {
			outcomes[i] = d.do(d.newJob(checkJob, target))
			mu.Lock()
			defer mu.Unlock()
			done++
			if progress := d.setting.Options.Progress; progress != nil {
				progress(done, len(targets))
			}
			return nil
		})
	}
	_ = group.Wait() // nothing above fails
	return outcomes
}

// removed reports the modules that only the base has, once all others have been paired.
func (d *driver) removed(base *review.Base, checked []outcome) []outcome {
	j := d.newJob(removedJob, discover.Target{Dir: d.setting.Root})
	for _, o := range checked {
		j.Pairs = append(j.Pairs, o.Pairs...)
	}
	if base == nil || !base.MayRemove(j.Pairs) {
		return nil
	}
	return []outcome{d.do(j)}
}

func (d *driver) newJob(kind jobKind, target discover.Target) job {
	j := job{Kind: kind, Target: target, Kubernetes: cmp.Or(d.setting.Options.Kubernetes, kubeversion.Default)}
	// The module's own check reports a broken configuration.
	if settings, err := config.Find(target.Dir); err == nil && d.setting.Options.Kubernetes == "" {
		j.Kubernetes = cmp.Or(string(settings.Kubernetes), j.Kubernetes)
	}
	return j
}

func (d *driver) do(j job) outcome {
	if d.ctx.Err() != nil {
		return outcome{}
	}
	if d.pool == nil {
		o := execution{rules: d.rules, baseline: d.baseline, call: d.functions.Call}.do(d.ctx, d.setting, j)
		if len(o.Runaways) > 0 {
			return d.giveUp(j, o.Runaways)
		}
		return o
	}
	if o, cached := d.cache.get(d.setting, j); cached {
		return o
	}
	o, err := d.attempt(j)
	if err != nil {
		return outcome{Errors: []jobError{{Text: err.Error()}}}
	}
	if base := d.setting.Base; base != nil {
		// The copy of the base is gone after this run. Its commit stands for it.
		o.Record.Answers = slices.DeleteFunc(o.Record.Answers, func(a source.Answer) bool { return base.Holds(a.Path) })
	}
	if d.ctx.Err() == nil && j.Kind != removedJob {
		d.cache.put(d.setting, j, o)
	}
	return o
}
