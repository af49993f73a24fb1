package check

import (
	"cmp"
	"context"
	"encoding/gob"
	"io"
	"sync"

	"github.com/cuegate/cuegate/internal/crossplane/fnclient"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
)

// request is a message to a worker. Setting is sent only when it is another than the last.
type request struct {
	Setting *setting
	Job     job
	// Answer, if set, is all of the message. It follows a reply's Call.
	Answer *fnclient.Answer
}

// reply is a message from a worker: any number that announce an evaluation or call a function, and then the outcome.
type reply struct {
	Evaluating *watchdog.Evaluation
	Call       *fnclient.Call
	Outcome    *outcome
}

// Serve does the jobs that arrive on in, one after another. The process must exit when it returns,
// since an evaluation may still be running.
func Serve(rules Set, in io.Reader, out io.Writer) error {
	// The input is read all the time, so that a worker does not outlive the process that started it.
	ctx, orphaned := context.WithCancel(context.Background())
	defer orphaned()
	requests := make(chan request)
	answers := make(chan fnclient.Answer)
	go func() {
		defer orphaned()
		for decoder := gob.NewDecoder(in); ; {
			var next request
			if decoder.Decode(&next) != nil {
				return
			}
			if next.Answer != nil {
				answers <- *next.Answer
			} else {
				requests <- next
			}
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
	var oneCall sync.Mutex
	e.call = func(call fnclient.Call) fnclient.Answer {
		oneCall.Lock()
		defer oneCall.Unlock()
		_ = send(reply{Call: &call}) // likewise, and the input then ends
		select {
		case answer := <-answers:
			return answer
		case <-ctx.Done():
			return fnclient.Answer{Fault: fnclient.Unavailable, Detail: "the run has ended"}
		}
	}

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
