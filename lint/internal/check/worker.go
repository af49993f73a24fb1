package check

import (
	"cmp"
	"context"
	"encoding/gob"
	"io"
	"sync"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
)

// request is a message to a worker. Setting is sent only when it is another than the last.
type request struct {
	Setting *setting
	Job     job
}

// reply is a message from a worker: any number that announce an evaluation, and then the outcome.
type reply struct {
	Evaluating *watchdog.Evaluation
	Outcome    *outcome
}

// Serve does the jobs that arrive on in, one after another. The process must exit when it returns,
// since an evaluation may still be running.
func Serve(rules Set, in io.Reader, out io.Writer) error {
	// The input is read all the time, so that a worker does not outlive the process that started it.
	ctx, orphaned := context.WithCancel(context.Background())
	defer orphaned()
	requests := make(chan request)
	go func() {
		defer orphaned()
		for decoder := gob.NewDecoder(in); ; {
			var next request
			if decoder.Decode(&next) != nil {
				return
			}
			requests <- next
		}
	}()

	var mu sync.Mutex
	encoder := gob.NewEncoder(out)
	send := func(r reply) error {
		mu.Lock()
		defer mu.Unlock()
		return encoder.Encode(r)
	}
	e := execution{rules: rules, baseline: watchdog.Heap()}
	e.trace = func(evaluation watchdog.Evaluation) { _ = send(reply{Evaluating: &evaluation}) } // the outcome's sending fails too

	var s *setting
	for {
		var next request
		select {
		case <-ctx.Done():
			return nil
		case next = <-requests:
		}
		s = cmp.Or(next.Setting, s)
		source.Allow(s.Options.AllowPaths...)
		stop := source.StartRecording()
		o := e.do(ctx, s, next.Job)
		o.Record = stop()
		if err := send(reply{Outcome: &o}); err != nil || len(o.Runaways) > 0 {
			return err
		}
	}
}
