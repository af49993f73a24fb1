package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/review"
)

// supervise checks a module, but stops waiting for it when the watchdog barks.
func (c *checker) supervise(target discover.Target) result {
	ctx, stop := context.WithCancelCause(c.ctx)
	defer stop(nil)
	c.running.Store(target.Dir, stop)
	finished := make(chan result, 1)
	if ctx.Err() == nil {
		go func() { finished <- c.checkModule(target) }()
	}
	select {
	case r := <-finished:
		if ctx.Err() == nil {
			return r
		}
	case <-ctx.Done():
	}
	r := result{summary: lint.ModuleReport{Dir: target.Dir}}
	runaway, ok := errors.AsType[*watchdog.Runaway](context.Cause(ctx))
	if !ok {
		return c.finishUnchecked(r)
	}
	if source.Within(runaway.Task.Owner, c.run.Root) {
		r.findings = append(r.findings, lint.Finding{
			Rule: ruleRunaway, Severity: lint.Error, Place: runaway.Task.Place, Fixture: runaway.Task.Fixture, Message: runaway.Error(),
			Remedy: "bound the list or loop that grows with the input, or raise --timeout or --max-memory",
		})
	} else {
		r.errs = append(r.errs, fmt.Errorf("in the base revision, %w", runaway))
	}
	if runaway.Task.Owner != target.Dir {
		r.findings = append(r.findings, lint.Finding{
			Rule: ruleRunaway, Severity: lint.Notice, Place: source.Line(cmp.Or(target.File, filepath.Join(target.Dir, "cue.mod", "module.cue")), 1),
			Message: "this module was not checked, because another evaluation ended the run", Remedy: "mend that one, and check again",
		})
	}
	return c.finishUnchecked(r)
}

// guard puts the base's modules under the watchdog, so that one that runs away costs only its review.
func (c *checker) guard() review.Guard {
	var watched memo.Map[string, context.Context]
	return func(dir string, work func()) error {
		ctx := watched.Get(dir, func() context.Context {
			ctx, stop := context.WithCancelCause(c.ctx)
			c.running.Store(dir, stop)
			return ctx
		})
		done := make(chan struct{})
		if ctx.Err() == nil {
			go func() { defer close(done); work() }()
		}
		select {
		case <-done:
		case <-ctx.Done():
		}
		return context.Cause(ctx)
	}
}
