package worker

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// The ways in which a job fails without a reply.
var (
	ErrTimeout = errors.New("the render took longer than the limit")
	ErrMemory  = errors.New("the render needed more memory than the limit")
	// ErrSource wraps the error of Job.Source.
	ErrSource  = errors.New("cannot load the module")
	errCrashed = errors.New("the render crashed its worker")

	// These end one attempt. The job is then queued again, which is safe since a render changes nothing.
	errPreempted = errors.New("the render gave way to another")
	errCrowded   = errors.New("the render ran out of memory beside others")
)

const (
	// watchInterval is how often a render's memory is looked at. Many are over before the first look.
	watchInterval = 5 * time.Millisecond
	// grace lets a cancelled job finish, since a new worker must load its modules again.
	grace = 200 * time.Millisecond
	// sourcePatience is how long a worker is kept for a job whose source is being checked or fetched.
	sourcePatience = 200 * time.Millisecond
)

// Options configure a Pool.
type Options struct {
	// Command starts a process that calls Serve.
	Command []string
	// Workers is how many jobs of one module run at once. The pool has one worker more, for whatever else comes.
	Workers int
	// Timeout and MaxMemory bound one job.
	Timeout   time.Duration
	MaxMemory int64
	// TotalMemory bounds all workers together. Zero means no bound.
	TotalMemory int64
}

// Pool runs jobs on workers, which it starts when they are needed.
type Pool struct {
	options   Options
	scheduler *scheduler
}

// NewPool returns a pool with no workers yet.
func NewPool(options Options) *Pool {
	return &Pool{options: options, scheduler: newScheduler(options)}
}

// Close waits for running jobs and ends every worker. No job runs after it.
func (p *Pool) Close() { p.scheduler.close() }

// task is a job across its attempts.
type task struct {
	Job
	source *Source
	// fetched gets the outcome of Job.Source, once that has been called.
	fetched chan fetchedSource
	// spent is the time of the attempts so far.
	spent time.Duration
	// wasCrowded is set after errCrowded, so that the next attempt gets a new worker and is the last.
	wasCrowded bool
}

type fetchedSource struct {
	source *Source
	err    error
}

// errFetching ends an attempt whose worker must not wait for a registry.
var errFetching = errors.New("the module is being fetched")

// Do waits for a worker and runs the job on it.
func (p *Pool) Do(ctx context.Context, job Job) (Reply, error) {
	t := &task{Job: job}
	for {
		lease, err := p.scheduler.acquire(ctx, job.Key, t.wasCrowded)
		if err != nil {
			return Reply{}, err
		}
		wasRunning := lease.worker != nil
		reply, err := p.attempt(ctx, lease, t)
		switch {
		case errors.Is(err, errFetching):
			if err := t.awaitSource(nil); err != nil {
				return Reply{}, err
			}
		case errors.Is(err, errCrowded):
			t.wasCrowded = true
		case errors.Is(err, errPreempted), errors.Is(err, errNotAccepted) && wasRunning:
		default:
			return reply, err
		}
	}
}

// attempt runs a task under a lease, and gives that back.
func (p *Pool) attempt(ctx context.Context, l *lease, t *task) (Reply, error) {
	worker := l.worker
	if worker == nil {
		var err error
		if worker, err = start(p.options.Command); err != nil {
			p.scheduler.release(l, nil, notRun)
			return Reply{}, fmt.Errorf("cannot start a worker: %w", err)
		}
	}
	a, err := p.run(ctx, l, worker, t)
	if err == nil && a.Unloaded {
		t.fetchSource(ctx)
		if err := t.awaitSource(time.After(sourcePatience)); err != nil {
			p.scheduler.release(l, worker, notRun)
			return Reply{}, err
		}
		a, err = p.run(ctx, l, worker, t)
	}
	if err == nil && !a.NeedsRestart {
		worker.held = a.Held
		worker.used = true
		p.scheduler.release(l, worker, finished)
		return a.Reply, nil
	}

	worker.stop()
	err = p.explain(err, worker)
	if errors.Is(err, ErrMemory) && !t.wasCrowded && (worker.used || l.crowded.Load()) {
		err = errCrowded
	}
	p.scheduler.release(l, nil, endingOf(err))
	return a.Reply, err
}

func endingOf(err error) ending {
	switch {
	case err == nil:
		return finished
	case errors.Is(err, errNotAccepted), errors.Is(err, errCrowded):
		return notRun
	case errors.Is(err, ErrTimeout), errors.Is(err, ErrMemory), errors.Is(err, errCrashed):
		return ranAway
	}
	return interrupted
}

func (t *task) fetchSource(ctx context.Context) {
	t.fetched = make(chan fetchedSource, 1)
	go func() {
		source, err := t.Source(ctx)
		t.fetched <- fetchedSource{source, err}
	}()
}

// awaitSource gives up with errFetching when patience fires. Job.Source itself ends with the call's context.
func (t *task) awaitSource(patience <-chan time.Time) error {
	select {
	case fetched := <-t.fetched:
		if fetched.err != nil {
			return sourceError{fetched.err}
		}
		t.source = fetched.source
		return nil
	case <-patience:
		return errFetching
	}
}

// sourceError is ErrSource, in the words of its cause.
type sourceError struct{ error }

func (e sourceError) Unwrap() []error { return []error{ErrSource, e.error} }

// errLost is an exchange that failed although we did not kill the worker.
var errLost = errors.New("the worker is gone")

// run has a worker answer under watch. After an error the worker is dead or dying.
func (p *Pool) run(ctx context.Context, l *lease, worker *process, t *task) (answer, error) {
	began := time.Now()
	done := make(chan struct{})
	verdict := make(chan error, 1)
	timeLeft := p.options.Timeout - t.spent
	watchdog := time.AfterFunc(watchInterval, func() {
		err := p.watch(ctx, l, worker, timeLeft, done)
		if err != nil {
			worker.kill()
		}
		verdict <- err
	})
	a, err := worker.exchange(order{Key: t.Key, Source: t.source, Room: l.room}, t.Request)
	close(done)
	t.spent += time.Since(began)
	if !watchdog.Stop() {
		if killed := <-verdict; killed != nil {
			return answer{}, killed
		}
	}
	if err != nil && !errors.Is(err, errNotAccepted) {
		return answer{}, errLost
	}
	return a, err
}

// watch returns why the worker must be killed, or nil once it has answered.
func (p *Pool) watch(ctx context.Context, l *lease, worker *process, timeLeft time.Duration, done <-chan struct{}) error {
	ticks := time.Tick(watchInterval)
	deadline := time.After(timeLeft)
	cancelled := ctx.Done()
	var abandoned <-chan time.Time
	for {
		select {
		case <-done:
			return nil
		case <-deadline:
			return fmt.Errorf("%w of %v (--render-timeout)", ErrTimeout, p.options.Timeout)
		case <-l.preempted:
			return errPreempted
		case <-cancelled:
			cancelled = nil
			abandoned = time.After(grace)
		case <-abandoned:
			return ctx.Err()
		case <-ticks:
			held := worker.memory()
			if held > p.options.MaxMemory || !p.scheduler.mayHold(l, held) {
				return p.memoryError()
			}
		}
	}
}

// explain says why a worker that has stopped was lost.
func (p *Pool) explain(err error, worker *process) error {
	switch {
	case errors.Is(err, errNotAccepted):
		return fmt.Errorf("%w (%s)", err, worker.cmd.ProcessState)
	case !errors.Is(err, errLost):
		return err
	case worker.stderr.mentions("stack overflow"):
		return fmt.Errorf("%w: the stack overflowed; look for a very long chain of references", errCrashed)
	case worker.stderr.mentions("out of memory"):
		return p.memoryError()
	}
	return fmt.Errorf("%w (%s)", errCrashed, worker.cmd.ProcessState)
}

func (p *Pool) memoryError() error {
	setting := "--max-memory"
	if p.options.MaxMemory == p.options.TotalMemory {
		setting = "what the container's memory limit leaves for workers"
	}
	return fmt.Errorf("%w of %d MiB (%s)", ErrMemory, p.options.MaxMemory>>20, setting)
}
