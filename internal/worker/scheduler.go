package worker

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// The scheduler keeps modules that hang or blow up from delaying the others.
//
// There are Workers + 1 slots. Jobs run to their end, but for one: when every slot is taken and nothing has started
// for a while, the youngest job gives way to the best one that waits. Its module gets a strike, and it is queued again.
// A strike moves a module back in the queue, and lets it run longer against its equals, so that a module that is
// merely slow still finishes. With maxStrikes, it is kept out of the last slot. One finished render clears them all.

const (
	// slice is how long a job runs before it can be made to give way.
	slice      = 400 * time.Millisecond
	maxStrikes = 3
	// growAfter is how long a job waits before another worker is started. One worker gets
	// through most bursts sooner, and each further one holds its own copy of every module.
	growAfter = 500 * time.Millisecond
	// troubleLasts is how long the queue stays in its order for trouble.
	troubleLasts = 3 * time.Second
	// minRoom is the least memory with which a worker is started beside others.
	minRoom = 20 << 20
	// forgetAfter is how long the history of a module that nothing calls is kept.
	forgetAfter      = time.Hour
	dispatchInterval = 20 * time.Millisecond
)

// history is what is known of one module.
type history struct {
	strikes int
	// usual is about the longest of its recent renders that finished.
	usual            time.Duration
	finished, called time.Time
	running          int
}

// ending is how a lease ended.
type ending int

const (
	// notRun says nothing of the module.
	notRun ending = iota
	finished
	interrupted
	ranAway
)

// waiter is a job in the queue.
type waiter struct {
	module *history
	since  time.Time
	// needsNew rules out a worker that has been used.
	needsNew bool
	granted  chan *lease
}

// lease is the right to use one slot.
type lease struct {
	// worker is nil if the holder is to start one.
	worker *process
	// room is how much memory the worker should keep to.
	room      int64
	preempted chan struct{}
	// crowded is set if memory ran out while other jobs held some.
	crowded atomic.Bool

	module *history
	began  time.Time
	// held is the worker's memory now, and heldBefore what it was at the start.
	held, heldBefore int64
	givingWay        bool
}

type scheduler struct {
	options Options
	// busy counts the leases, and the workers that are being stopped.
	busy sync.WaitGroup

	mu      sync.Mutex
	modules map[string]*history
	waiting []*waiter
	// running is in the order of starting, and idle in that of finishing.
	running       []*lease
	idle          []*process
	troubledUntil time.Time
	timer         *time.Timer
	closed        bool
}

func newScheduler(options Options) *scheduler {
	s := &scheduler{options: options, modules: map[string]*history{}}
	s.timer = time.AfterFunc(time.Hour, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.dispatch(time.Now())
	})
	return s
}

func (s *scheduler) close() {
	s.mu.Lock()
	s.closed = true
	s.timer.Stop()
	for len(s.idle) > 0 {
		s.stopIdle(0)
	}
	s.mu.Unlock()
	s.busy.Wait()
}

// acquire waits for a slot.
func (s *scheduler) acquire(ctx context.Context, key string, needsNew bool) (*lease, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s.mu.Lock()
	w := s.enqueue(key, needsNew, time.Now())
	s.mu.Unlock()
	select {
	case l := <-w.granted:
		return l, nil
	case <-ctx.Done():
	}

	s.mu.Lock()
	s.waiting = slices.DeleteFunc(s.waiting, func(other *waiter) bool { return other == w })
	s.mu.Unlock()
	select {
	case l := <-w.granted:
		s.release(l, l.worker, notRun)
	default:
	}
	return nil, ctx.Err()
}

func (s *scheduler) enqueue(key string, needsNew bool, now time.Time) *waiter {
	if s.modules[key] == nil {
		maps.DeleteFunc(s.modules, func(_ string, h *history) bool { return h.running == 0 && now.Sub(h.called) > forgetAfter })
		s.modules[key] = &history{}
	}
	w := &waiter{module: s.modules[key], since: now, needsNew: needsNew, granted: make(chan *lease, 1)}
	w.module.called = now
	s.waiting = append(s.waiting, w)
	s.dispatch(now)
	return w
}

// release ends a lease. The worker is nil if it is gone.
func (s *scheduler) release(l *lease, worker *process, end ending) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settle(l, worker, end, time.Now())
}

func (s *scheduler) settle(l *lease, worker *process, end ending, now time.Time) {
	defer s.busy.Done()
	s.running = slices.DeleteFunc(s.running, func(other *lease) bool { return other == l })
	if worker != nil {
		s.idle = append(s.idle, worker)
	}
	if s.closed && worker != nil {
		s.stopIdle(0)
	}

	module := l.module
	module.running--
	switch end {
	case finished:
		module.strikes = 0
		module.finished = now
		module.usual = max(now.Sub(l.began), module.usual*3/4)
	case interrupted:
		module.strikes = min(module.strikes+1, maxStrikes)
	case ranAway:
		module.strikes = maxStrikes
	}
	if worker == nil && end != finished {
		s.troubledUntil = now.Add(troubleLasts)
	}
	s.dispatch(now)
}

// dispatch starts as many of the waiting jobs as it can, best first.
func (s *scheduler) dispatch(now time.Time) {
	if s.closed {
		return
	}
	if s.isStuck(now) && len(s.waiting) > 0 {
		s.troubledUntil = now.Add(troubleLasts)
	}
	for w := s.best(now); w != nil; w = s.best(now) {
		if !s.tryToStart(w, now) {
			break
		}
	}
	if len(s.waiting) > 0 {
		s.timer.Reset(dispatchInterval)
	}
}

// isStuck reports whether jobs are running, and all of them for longer than a slice.
func (s *scheduler) isStuck(now time.Time) bool {
	return len(s.running) > 0 && now.Sub(s.running[len(s.running)-1].began) > slice
}

// best returns the next job to run, or nil. That is the oldest of those with the fewest strikes. In trouble, the
// queue may be full of jobs that will hang, so it is that of the module that finished last, and else the newest.
func (s *scheduler) best(now time.Time) *waiter {
	troubled := now.Before(s.troubledUntil)
	var best *waiter
	for _, w := range s.waiting {
		module := w.module
		switch {
		case module.running >= s.options.Workers:
		case module.strikes == maxStrikes && len(s.running) >= s.options.Workers:
		case best == nil, module.strikes < best.module.strikes:
			best = w
		case troubled && module.strikes == best.module.strikes && module != best.module && !module.finished.Before(best.module.finished):
			best = w
		}
	}
	return best
}

func (s *scheduler) tryToStart(w *waiter, now time.Time) bool {
	slots := s.options.Workers + 1
	if len(s.running) == slots {
		s.preempt(s.running[slots-1], w, now)
		return false
	}
	canGrow := len(s.running)+len(s.idle) < slots && s.freeMemory() >= minRoom
	suspect := w.module.strikes > 0

	switch {
	case len(s.idle) == 0 && len(s.running) == 0:
		s.grant(w, nil, now)
	case (suspect || w.needsNew) && canGrow:
		// It may well be killed, and the modules that a worker has loaded would go with it.
		s.grant(w, nil, now)
	case len(s.idle) > 0 && w.needsNew:
		s.stopIdle(s.smallestIdle())
		s.grant(w, nil, now)
	case len(s.idle) > 0 && suspect:
		s.grant(w, s.takeIdle(s.smallestIdle()), now)
	case len(s.idle) > 0:
		s.grant(w, s.takeIdle(s.largestIdle()), now)
	case !canGrow:
		largest := slices.MaxFunc(s.running, func(a, b *lease) int { return cmp.Compare(a.held, b.held) })
		s.preempt(largest, w, now)
		return false
	case now.Sub(w.since) >= growAfter || s.isStuck(now):
		s.grant(w, nil, now)
	default:
		return false
	}
	return true
}

// preempt makes a running job give way to a waiting one, if it has had its time.
func (s *scheduler) preempt(victim *lease, w *waiter, now time.Time) {
	allowance := slice
	if w.module.strikes >= victim.module.strikes {
		allowance = max(slice<<(2*w.module.strikes), 2*victim.module.usual)
	}
	if victim.module == w.module || victim.givingWay || now.Sub(victim.began) <= allowance {
		return
	}
	victim.givingWay = true
	close(victim.preempted)
}

func (s *scheduler) grant(w *waiter, worker *process, now time.Time) {
	l := &lease{worker: worker, module: w.module, began: now, preempted: make(chan struct{})}
	if worker != nil {
		l.heldBefore = worker.held
	}
	l.held = max(l.heldBefore, minRoom)
	l.room = min(s.options.MaxMemory, max(s.freeMemory(), l.held))
	s.waiting = slices.DeleteFunc(s.waiting, func(other *waiter) bool { return other == w })
	s.running = append(s.running, l)
	w.module.running++
	s.busy.Add(1)
	w.granted <- l
}

// The largest idle worker has loaded the most modules.
func (s *scheduler) largestIdle() int {
	return slices.Index(s.idle, slices.MaxFunc(s.idle, byMemory))
}

func (s *scheduler) smallestIdle() int {
	return slices.Index(s.idle, slices.MinFunc(s.idle, byMemory))
}

func byMemory(a, b *process) int { return cmp.Compare(a.held, b.held) }

func (s *scheduler) takeIdle(i int) *process {
	worker := s.idle[i]
	s.idle = slices.Delete(s.idle, i, i+1)
	return worker
}

func (s *scheduler) stopIdle(i int) {
	worker := s.takeIdle(i)
	worker.kill()
	s.busy.Go(worker.stop)
}

// freeMemory is what the workers leave of their total.
func (s *scheduler) freeMemory() int64 {
	if s.options.TotalMemory == 0 {
		return math.MaxInt64
	}
	free := s.options.TotalMemory
	for _, l := range s.running {
		free -= l.held
	}
	for _, worker := range s.idle {
		free -= worker.held
	}
	return free
}

// mayHold notes the memory of a running job, and reports whether it may go on. Where the workers hold
// too much together, the idle ones are stopped first, and then the job that has grown most.
func (s *scheduler) mayHold(l *lease, held int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	l.held = held
	for s.freeMemory() < 0 && len(s.idle) > 0 {
		s.stopIdle(s.smallestIdle())
	}
	if s.freeMemory() >= 0 {
		return true
	}
	growth := func(l *lease) int64 { return l.held - l.heldBefore }
	if slices.ContainsFunc(s.running, func(other *lease) bool { return growth(other) > growth(l) }) {
		return true
	}
	l.crowded.Store(len(s.running) > 1)
	return false
}
