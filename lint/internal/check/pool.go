package check

import (
	"context"
	"encoding/gob"
	"fmt"
	"os/exec"
	"slices"
	"sync"

	"github.com/cuegate/cuegate/internal/crossplane/fnclient"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
)

// pool does jobs in worker processes. A worker that ends its job in good order gets the next one for
// the same Kubernetes version, since starting Kubernetes' validators costs more than a small module.
type pool struct {
	command []string
	// call makes the workers' calls of real functions, so that they share containers.
	call fnclient.Caller

	mu   sync.Mutex
	idle []*worker
}

type worker struct {
	process    *exec.Cmd
	requests   *gob.Encoder
	replies    *gob.Decoder
	kubernetes string
	setting    *setting
}

// crashed is the reason of a job whose worker ended with no answer. What it printed is not shown: a panic may quote a secret.
const crashed = "ended the process that evaluated it, as running out of memory or stack does"

// do returns an error only where no worker can be started.
func (p *pool) do(ctx context.Context, s *setting, j job) (outcome, error) {
	w, err := p.take(j.Kubernetes)
	if err != nil {
		return outcome{}, fmt.Errorf("cannot start a process to check a module in: %w", err)
	}
	spared := context.AfterFunc(ctx, func() { _ = w.process.Process.Kill() })
	o := w.exchange(s, j, p.call)
	if !spared() || len(o.Runaways) > 0 {
		w.stop()
		return o, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
	return o, nil
}

func (w *worker) exchange(s *setting, j job, call fnclient.Caller) outcome {
	next := request{Job: j}
	if w.setting != s {
		next.Setting = s
		w.setting = s
	}
	last := watchdog.Evaluation{What: "reading and checking the API"}
	err := w.requests.Encode(next)
	for err == nil {
		var r reply
		err = w.replies.Decode(&r)
		if r.Outcome != nil && err == nil {
			return *r.Outcome
		}
		if r.Evaluating != nil {
			last = *r.Evaluating
		}
		if r.Call != nil && err == nil {
			err = w.requests.Encode(request{Answer: new(call(*r.Call))})
		}
	}
	return outcome{Runaways: []watchdog.Runaway{{Evaluation: last, Reason: crashed}}}
}

// take returns an idle worker for a Kubernetes version, or else a new one in place of another.
func (p *pool) take(kubernetes string) (*worker, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return p.start(kubernetes)
	}
	i := max(0, slices.IndexFunc(p.idle, func(w *worker) bool { return w.kubernetes == kubernetes }))
	w := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	if w.kubernetes == kubernetes {
		return w, nil
	}
	w.stop()
	return p.start(kubernetes)
}

func (p *pool) start(kubernetes string) (*worker, error) {
	process := exec.Command(p.command[0], p.command[1:]...)
	in, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &worker{process: process, requests: gob.NewEncoder(in), replies: gob.NewDecoder(out), kubernetes: kubernetes}, process.Start()
}

func (w *worker) stop() {
	_ = w.process.Process.Kill() // it may have ended by itself
	_ = w.process.Wait()
}

func (p *pool) close() {
	for _, w := range p.idle {
		w.stop()
	}
}
