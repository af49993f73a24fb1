package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// The ways in which a worker is lost. Each fails the one job that it had.
var (
	ErrTimeout = errors.New("the render took longer than the limit")
	ErrMemory  = errors.New("the render needed more memory than the limit")
	errCrashed = errors.New("the render crashed its worker")
)

const (
	// watchInterval is how often a render's memory is looked at. Most are over before the first look.
	watchInterval = 10 * time.Millisecond
	// grace lets a cancelled job finish, since a new worker must load its modules again.
	grace = 200 * time.Millisecond
	// growAfter is how long a job waits before another worker is started. One worker gets
	// through most bursts sooner, and each further one holds its own copy of every module.
	growAfter = 500 * time.Millisecond
)

// Options configure a Pool.
type Options struct {
	// Command starts a process that calls Serve.
	Command []string
	// Workers is how many jobs of one module run at once. The pool has one worker more,
	// so that a module that hangs on every call leaves room for the others.
	Workers int
	// Timeout and MaxMemory bound one job.
	Timeout   time.Duration
	MaxMemory int64
}

// Pool hands jobs to workers, which it starts when they are needed.
type Pool struct {
	options Options
	slots   chan struct{}
	// idle holds the workers that have no job. Nil stands for the first one, until it is started.
	idle chan *process

	mu     sync.Mutex
	size   int // of the pool: workers that are idle, busy or about to be started
	shares map[string]*share
}

// share is one module's part of the pool.
type share struct {
	slots chan struct{}
	users int
}

// NewPool returns a pool with no workers yet.
func NewPool(options Options) *Pool {
	most := options.Workers + 1
	p := &Pool{options: options, slots: make(chan struct{}, most), idle: make(chan *process, most), size: 1, shares: map[string]*share{}}
	p.idle <- nil
	return p
}

// Do waits for a free worker and runs the job on it.
func (p *Pool) Do(ctx context.Context, job Job) (Reply, error) {
	growAt := time.Now().Add(growAfter)
	share := p.join(job.Key)
	defer p.leave(job.Key, share)
	for _, slots := range []chan struct{}{share.slots, p.slots} {
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		}
	}

	for worker := p.take(growAt); worker != nil; worker = p.take(growAt) {
		if reply, err := p.run(ctx, worker, job); !errors.Is(err, errNotAccepted) {
			return reply, err
		}
	}
	worker, err := start(p.options.Command)
	if err != nil {
		p.shrink()
		return Reply{}, fmt.Errorf("cannot start a worker: %w", err)
	}
	return p.run(ctx, worker, job)
}

// Close waits for running jobs and ends every worker. No job runs after it.
func (p *Pool) Close() {
	for range cap(p.slots) {
		p.slots <- struct{}{}
	}
	for len(p.idle) > 0 {
		if worker := <-p.idle; worker != nil {
			worker.stop()
		}
	}
}

func (p *Pool) join(key string) *share {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shares[key] == nil {
		p.shares[key] = &share{slots: make(chan struct{}, p.options.Workers)}
	}
	p.shares[key].users++
	return p.shares[key]
}

func (p *Pool) leave(key string, share *share) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if share.users--; share.users == 0 {
		delete(p.shares, key)
	}
}

// take returns an idle worker, or nil if the caller is to start one. The caller holds
// a slot and no worker is idle then, so there are never more workers than slots.
func (p *Pool) take(growAt time.Time) *process {
	select {
	case worker := <-p.idle:
		return worker
	case <-time.After(time.Until(growAt)):
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case worker := <-p.idle:
		return worker
	default:
		p.size++
		return nil
	}
}

// shrink accounts for a worker that is gone. Only the last one is replaced at once.
func (p *Pool) shrink() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.size > 1 {
		p.size--
	} else {
		p.idle <- nil
	}
}

// run has a worker do a job under watch. After an error the worker is gone.
func (p *Pool) run(ctx context.Context, worker *process, job Job) (Reply, error) {
	finished, verdict := make(chan struct{}), make(chan error, 1)
	watchdog := time.AfterFunc(watchInterval, func() {
		err := p.watch(ctx, worker, finished)
		if err != nil {
			worker.kill()
		}
		verdict <- err
	})
	reply, err := worker.exchange(job)
	close(finished)
	var killed error
	if !watchdog.Stop() {
		killed = <-verdict
	}
	if err == nil && killed == nil && !reply.Worn {
		p.idle <- worker
		return reply, nil
	}

	worker.stop()
	p.shrink()
	switch {
	case killed != nil:
		return Reply{}, killed
	case err == nil:
		return reply, nil
	case errors.Is(err, errNotAccepted):
		return Reply{}, fmt.Errorf("%w (%s)", err, worker.cmd.ProcessState)
	case worker.stderr.mentions("stack overflow"):
		return Reply{}, fmt.Errorf("%w: the stack overflowed; look for a very long chain of references", errCrashed)
	case worker.stderr.mentions("out of memory"):
		return Reply{}, p.memoryError()
	}
	return Reply{}, fmt.Errorf("%w (%s)", errCrashed, worker.cmd.ProcessState)
}

// watch returns why the worker must be killed, or nil once the job has finished.
func (p *Pool) watch(ctx context.Context, worker *process, finished <-chan struct{}) error {
	ticks, deadline, cancelled := time.Tick(watchInterval), time.After(p.options.Timeout), ctx.Done()
	var abandoned <-chan time.Time
	for {
		select {
		case <-finished:
			return nil
		case <-deadline:
			return fmt.Errorf("%w of %v (--render-timeout)", ErrTimeout, p.options.Timeout)
		case <-cancelled:
			cancelled, abandoned = nil, time.After(grace)
		case <-abandoned:
			return ctx.Err()
		case <-ticks:
			if worker.memory() > p.options.MaxMemory {
				return p.memoryError()
			}
		}
	}
}

func (p *Pool) memoryError() error {
	return fmt.Errorf("%w of %d MiB (--max-memory)", ErrMemory, p.options.MaxMemory>>20)
}
