package worker

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

// world plays jobs against the scheduler on a clock of its own, with no process.
type world struct {
	*scheduler
	now  time.Time
	jobs []*playedJob
}

type playedJob struct {
	key string
	// takes is 0 for a job that hangs.
	takes    time.Duration
	arrived  time.Time
	took     time.Duration
	finished bool
	ended    bool
	waiter   *waiter
	lease    *lease
	spent    time.Duration
}

const (
	tick        = 10 * time.Millisecond
	startTime   = 100 * time.Millisecond
	playTimeout = 30 * time.Second
)

func newWorld(t *testing.T, options Options) *world {
	w := &world{scheduler: newScheduler(options), now: time.Now()}
	// The real timer would dispatch by the real clock.
	w.timer.Stop()
	w.timer = time.NewTimer(time.Hour)
	t.Cleanup(func() { w.timer.Stop() })
	return w
}

func (w *world) call(key string, takes time.Duration) *playedJob {
	job := &playedJob{key: key, takes: takes, arrived: w.now, waiter: w.enqueue(key, false, w.now)}
	w.jobs = append(w.jobs, job)
	return job
}

func (w *world) play(d time.Duration, workerSize int64) {
	for end := w.now.Add(d); w.now.Before(end); w.now = w.now.Add(tick) {
		w.dispatch(w.now)
		for _, job := range w.jobs {
			if !job.ended {
				w.advance(job, workerSize)
			}
		}
	}
}

func (w *world) advance(job *playedJob, workerSize int64) {
	if job.lease == nil {
		select {
		case job.lease = <-job.waiter.granted:
		default:
			return
		}
	}
	l := job.lease
	ran := w.now.Sub(l.began)
	needs := job.takes
	if l.worker == nil {
		needs += startTime
	}
	switch {
	case l.givingWay:
		job.spent += ran
		job.lease = nil
		w.settle(l, nil, interrupted, w.now)
		job.waiter = w.enqueue(job.key, false, w.now)
	case job.takes > 0 && ran >= needs:
		job.ended = true
		job.finished = true
		job.took = w.now.Sub(job.arrived)
		w.settle(l, &process{held: workerSize}, finished, w.now)
	case job.spent+ran >= playTimeout:
		job.ended = true
		w.settle(l, nil, ranAway, w.now)
	}
}

func TestModulesThatHangDoNotDelayAHealthyOne(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		options := Options{Workers: 1 + random.IntN(4), MaxMemory: 1 << 30}
		workerSize := int64(30 << 20)
		if seed%2 == 0 {
			// The first worker leaves no memory for another.
			options.TotalMemory = 184 << 20
			workerSize = 170 << 20
		}
		w := newWorld(t, options)
		w.call("known", 10*time.Millisecond)
		w.play(time.Second, workerSize)

		for i := range 1 + random.IntN(60) {
			for range 1 + random.IntN(3) {
				w.call(fmt.Sprint("hangs ", i), 0)
			}
		}
		var healthy []*playedJob
		for i := range 30 {
			w.play(time.Duration(random.IntN(1500))*time.Millisecond, workerSize)
			key := "known"
			if i%3 == 0 {
				key = fmt.Sprint("new ", i)
			}
			healthy = append(healthy, w.call(key, 10*time.Millisecond))
		}
		w.play(2*time.Second, workerSize)
		for _, job := range healthy {
			if !job.finished || job.took > time.Second {
				t.Errorf("seed %d: a call of %q took %v (finished: %v)", seed, job.key, job.took, job.finished)
			}
		}
	}
}

func TestASlowModuleFinishesBesideOnesThatHang(t *testing.T) {
	w := newWorld(t, Options{Workers: 2, MaxMemory: 1 << 30})
	for i := range 4 {
		w.call(fmt.Sprint("hangs ", i), 0)
	}
	w.play(time.Second, 0)
	slow := w.call("slow", 3*time.Second)
	w.play(25*time.Second, 0)
	if !slow.finished {
		t.Error("it waited for a time-out")
	}
}

func TestSlowModulesDoNotKeepStoppingEachOther(t *testing.T) {
	w := newWorld(t, Options{Workers: 2, MaxMemory: 1 << 30})
	var lost time.Duration
	for round := range 3 {
		w.jobs = nil
		for i := range 10 {
			w.call(fmt.Sprint("slow ", i), 2*time.Second)
		}
		w.play(20*time.Second, 0)
		lost = 0
		for _, job := range w.jobs {
			lost += job.spent
			if !job.finished {
				t.Errorf("in round %d, %s did not finish", round, job.key)
			}
		}
	}
	if lost > 0 {
		t.Errorf("once each has finished, %v of renders were still thrown away", lost)
	}
}

func TestOnlyTheJobThatGrewLosesItsMemory(t *testing.T) {
	w := newWorld(t, Options{Workers: 2, MaxMemory: 200 << 20, TotalMemory: 200 << 20})
	w.call("large", tick)
	w.play(time.Second, 150<<20)
	large, growing := w.call("large", time.Minute), w.call("growing", time.Minute)
	w.play(time.Second, 0)
	if !w.mayHold(growing.lease, 40<<20) || w.mayHold(growing.lease, 60<<20) || !w.mayHold(large.lease, 151<<20) {
		t.Errorf("with %d MiB free, the wrong job may go on", w.freeMemory()>>20)
	}
}
