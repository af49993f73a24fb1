// Package watchdog notices an evaluation that runs away. CUE cannot be cancelled, so all that can be
// done is to say which one it was. Whoever is told then ends the process, or stops waiting.
package watchdog

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"time"

	"github.com/cuegate/cuegate/internal/data/source"
)

// Limits bound one evaluation's time, and the heap in bytes.
type Limits struct {
	Time   time.Duration
	Memory uint64
	// Baseline is the heap that was in use before the work began. It does not count.
	Baseline uint64
}

// Default is far above what any real module needs. Its memory is that of a worker of the function.
var Default = Limits{Time: 20 * time.Second, Memory: 1 << 30}

// maxStack trips well before the 1 GB at which the Go runtime ends the process.
const maxStack = 200 << 20

// Evaluation describes a piece of work, as plain data.
type Evaluation struct {
	// Owner is the folder of the module.
	Owner string
	// What completes the sentence "... ran for more than".
	What    string
	Fixture string
	Place   source.Place
	// Key is the same for the same work in any process. Empty, it stands for no work in particular.
	Key string
	// Generated marks an input that nobody wrote. Spec is its spec as JSON, with no secret in it.
	Generated bool
	Spec      string
	// Large lists the paths of the spec's numbers that are suspected. Unbounded says that the schema sets them no maximum.
	Large     []string
	Unbounded bool
}

// Runaway is an evaluation that passed a limit.
type Runaway struct {
	Evaluation
	Reason string
}

func (r Runaway) Error() string { return r.What + " " + r.Reason }

// Dog watches evaluations. A nil *Dog watches nothing.
type Dog struct {
	// Known holds the evaluations that ran away in an earlier attempt. They must not be made again.
	Known []Runaway
	// Trace, if set, is told of each evaluation before it starts, in case the process does not survive it.
	Trace func(Evaluation)

	mu    sync.Mutex
	tasks map[*Task]bool
	// pauses counts the calls of Pause that have not been resumed.
	pauses int
}

// Task is an evaluation under watch.
type Task struct {
	describe func() Evaluation
	dog      *Dog
	started  time.Time
	waiting  int
}

// RanAway returns the known runaway that has a key, or nil.
func (d *Dog) RanAway(key string) *Runaway {
	if d == nil {
		return nil
	}
	for i, known := range d.Known {
		if known.Key == key {
			return &d.Known[i]
		}
	}
	return nil
}

// Watch starts watching an evaluation, until the task's Done. It is described only if that is needed.
func (d *Dog) Watch(describe func() Evaluation) *Task {
	if d != nil && d.Trace != nil {
		d.Trace(describe())
	}
	task := &Task{describe: describe, dog: d, started: time.Now()}
	task.update(func() {
		if d.tasks == nil {
			d.tasks = map[*Task]bool{}
		}
		d.tasks[task] = true
	})
	return task
}

// Done ends the watch.
func (t *Task) Done() { t.update(func() { delete(t.dog.tasks, t) }) }

// Wait stops the task's clock until the returned function is called, as for a download.
func (t *Task) Wait() (resume func()) {
	t.update(func() { t.waiting++ })
	return func() {
		t.update(func() {
			t.waiting--
			t.started = time.Now()
		})
	}
}

// Pause is Wait for all tasks, for a caller that does not know its own.
func (d *Dog) Pause() (resume func()) {
	all := Task{dog: d}
	all.update(func() { d.pauses++ })
	return func() {
		all.update(func() {
			d.pauses--
			for task := range d.tasks {
				task.started = time.Now()
			}
		})
	}
}

func (t *Task) update(change func()) {
	if t.dog != nil {
		t.dog.mu.Lock()
		defer t.dog.mu.Unlock()
		change()
	}
}

// Await returns the evaluations that are to blame once a limit is passed, or nil once ctx ends.
func (d *Dog) Await(ctx context.Context, limits Limits) []Runaway {
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		if reason := d.limitPassed(limits); reason != "" {
			return d.suspects(reason)
		}
	}
}

// Heap returns the bytes that the process's objects take now, garbage included.
func Heap() uint64 { return read("/memory/classes/heap/objects:bytes") }

func read(metric string) uint64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func (d *Dog) limitPassed(limits Limits) (reason string) {
	if _, longest := d.running(); longest > limits.Time {
		return fmt.Sprintf("ran for more than the limit of %s", limits.Time)
	}
	if read("/memory/classes/heap/stacks:bytes") > maxStack {
		return "follows a chain of references that is too deep to evaluate"
	}
	allowed := limits.Baseline + limits.Memory
	if Heap() <= allowed {
		return ""
	}
	// Garbage does not count, or the verdict would depend on when the collector runs.
	runtime.GC()
	if read("/gc/heap/live:bytes") <= allowed {
		return ""
	}
	return fmt.Sprintf("needs more memory than the limit of %d MiB", limits.Memory>>20)
}

// running returns how long each task has run, and the longest of those times.
func (d *Dog) running() (ages map[*Task]time.Duration, longest time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	ages = map[*Task]time.Duration{}
	for task := range d.tasks {
		if task.waiting == 0 && d.pauses == 0 {
			ages[task] = time.Since(task.started)
			longest = max(longest, ages[task])
		}
	}
	return ages, longest
}

// suspects blames the oldest task, and those beside it that have run nearly as long.
func (d *Dog) suspects(reason string) []Runaway {
	ages, longest := d.running()
	var blamed []Runaway
	for task, age := range ages {
		if age >= longest/2 {
			blamed = append(blamed, Runaway{Evaluation: task.describe(), Reason: reason})
		}
	}
	if len(blamed) == 0 {
		return []Runaway{{Evaluation: Evaluation{What: "reading and checking the API"}, Reason: reason}}
	}
	slices.SortFunc(blamed, func(a, b Runaway) int { return cmp.Or(cmp.Compare(a.What, b.What), cmp.Compare(a.Key, b.Key)) })
	return blamed
}
