// Package watchdog notices an evaluation that runs away. CUE cannot be cancelled, so all that
// can be done is to say which one it was, and to stop waiting for it.
package watchdog

import (
	"context"
	"fmt"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/cuegate/cuegate/internal/cli/ballast"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Limits bound one evaluation's time, and the whole process's memory in bytes.
type Limits struct {
	Time   time.Duration
	Memory uint64
}

// Default is far above what any real module needs.
var Default = Limits{Time: 20 * time.Second, Memory: 2 << 30}

// maxStack trips well before the 1 GB at which the Go runtime ends the process.
const maxStack = 200 << 20

// Task is an evaluation under watch.
type Task struct {
	// Owner is the folder of the module.
	Owner string
	// What completes the sentence "... ran for more than".
	What    string
	Fixture string
	Place   source.Place

	dog     *Dog
	started time.Time
	waiting int
}

// Runaway is a task that passed a limit.
type Runaway struct {
	Task   Task
	Reason string
	// Fatal means that memory is running out, so the process must end now.
	Fatal bool
}

func (r *Runaway) Error() string { return r.Task.What + " " + r.Reason }

// Dog watches tasks. A nil *Dog watches nothing.
type Dog struct {
	limits Limits
	mu     sync.Mutex
	tasks  map[*Task]bool // true once reported as slow
}

// Start watches until ctx ends, and calls bark from its own goroutine.
func Start(ctx context.Context, limits Limits, bark func(*Runaway)) *Dog {
	d := &Dog{limits: limits, tasks: map[*Task]bool{}}
	go func() {
		ticker := time.NewTicker(10 * time.Millisecond)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			if runaway := d.look(); runaway != nil {
				if bark(runaway); runaway.Fatal {
					return
				}
			}
		}
	}()
	return d
}

// Watch starts watching a task, until its Done.
func (d *Dog) Watch(task Task) *Task {
	task.dog, task.started = d, time.Now()
	task.update(func() { d.tasks[&task] = false })
	return &task
}

// Done ends the watch.
func (t *Task) Done() { t.update(func() { delete(t.dog.tasks, t) }) }

// Wait stops the task's clock until the returned function is called, as for a download.
func (t *Task) Wait() (resume func()) {
	t.update(func() { t.waiting++ })
	return func() { t.update(func() { t.waiting, t.started = t.waiting-1, time.Now() }) }
}

func (t *Task) update(change func()) {
	if t.dog != nil {
		t.dog.mu.Lock()
		defer t.dog.mu.Unlock()
		change()
	}
}

func (d *Dog) look() *Runaway {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	heap, stacks := samples[0].Value.Uint64()-ballast.Size(), samples[1].Value.Uint64()

	d.mu.Lock()
	defer d.mu.Unlock()
	var oldest *Task
	for task, reported := range d.tasks {
		if task.waiting > 0 {
			continue
		}
		if !reported && time.Since(task.started) > d.limits.Time {
			d.tasks[task] = true
			return &Runaway{Task: *task, Reason: fmt.Sprintf("ran for more than the limit of %s", d.limits.Time)}
		}
		if oldest == nil || task.started.Before(oldest.started) {
			oldest = task
		}
	}
	switch {
	case oldest == nil:
		return nil
	case stacks > maxStack:
		return &Runaway{Task: *oldest, Fatal: true, Reason: "follows a chain of references that is too deep to evaluate"}
	case heap+stacks > d.limits.Memory:
		return &Runaway{Task: *oldest, Fatal: true, Reason: fmt.Sprintf("needs more memory than the limit of %d MiB", d.limits.Memory>>20)}
	}
	return nil
}
